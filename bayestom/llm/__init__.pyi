from .interface import LanguageModel as LanguageModel
from .interface import quote as quote
from .loading import DEFAULT_MODEL as DEFAULT_MODEL
from .loading import load as load
from .local import LocalModel as LocalModel
from .remote import RemoteModel as RemoteModel
from .replies import UnusableReplyError as UnusableReplyError
