"""A turn that the rules refuse."""


class IllegalMove(ValueError):
    pass


class IllegalShift(ValueError):
    pass
