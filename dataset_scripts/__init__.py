"""Labelled data as records: DialogRE, NYT, WebNLG, our own sets and users' files."""

from etcdre.dataset_scripts.catalogue import NAMES, SPLITS, Description
from etcdre.dataset_scripts.faults import DataFaultsError
from etcdre.dataset_scripts.hub_datasets import export_parquet, load
from etcdre.dataset_scripts.loading import describe, load_records

__all__ = ["NAMES", "SPLITS", "DataFaultsError", "Description", "describe", "export_parquet", "load", "load_records"]
