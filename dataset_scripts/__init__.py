"""Labelled data as records: DialogRE, NYT, WebNLG, our own sets and users' files."""

from etcdre.dataset_scripts.catalogue import NAMES, SPLITS, Description
from etcdre.dataset_scripts.faults import DataFaultsError
from etcdre.dataset_scripts.loading import describe, load_records

__all__ = ["NAMES", "SPLITS", "DataFaultsError", "Description", "describe", "load_records"]
