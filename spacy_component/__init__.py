"""Both models as spaCy components. spaCy finds them by entry point: `nlp.add_pipe("etcdre")` needs no import."""

from etcdre.spacy_component.component import RelationComponent, make_copylc, make_etcdre

__all__ = ["RelationComponent", "make_copylc", "make_etcdre"]
