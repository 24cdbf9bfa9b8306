"""The paper's figures, from any release."""
