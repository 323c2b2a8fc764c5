from .catalogue import DATASETS as DATASETS
from .catalogue import Dataset as Dataset
from .catalogue import MissingDataError as MissingDataError
from .catalogue import data_folder as data_folder
from .catalogue import find as find
from .download import fetch as fetch
