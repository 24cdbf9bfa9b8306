"""Questions after the verdict. Nothing here can change one."""
