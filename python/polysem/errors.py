"""polysem's own exceptions. It also raises `ValueError`, `TypeError` and `OSError`."""


class FormatError(ValueError):
    """A file is malformed. The message has the file name, and the line number if known.

    >>> polysem.Tensor.load("corpus.psm")
    Traceback (most recent call last):
    polysem.errors.FormatError: corpus.psm: expected a Tensor, got a Model
    """


class UnknownLabelError(KeyError):
    """A word, an object or an attribute is unknown. The message suggests similar spellings.

    >>> polysem.bundled_model().senses("baritonne")
    Traceback (most recent call last):
    polysem.errors.UnknownLabelError: unknown word "baritonne"; did you mean "baritone"...
    """

    def __str__(self) -> str:
        # KeyError would quote the whole message.
        return Exception.__str__(self)


class InputWarning(UserWarning):
    """A warning about unexpected input that did not prevent the call from completing.

    >>> import warnings
    >>> warnings.simplefilter("error", polysem.InputWarning)
    """
