class VerifyError(Exception):
    """The job could not start or go on. A fault in a release is a `Finding`, never this."""
