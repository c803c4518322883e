from qbd_desktop.meaning.lexicon import root_of

__all__ = ["root_of"]
