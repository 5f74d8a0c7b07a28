"""Users' files into records: text, captions, chats, tables, Word documents and JSON."""

from etcdre.transcripts.documents import Document, read_documents
from etcdre.transcripts.folders import transcript_files
from etcdre.transcripts.formats import FORMATS

__all__ = ["FORMATS", "Document", "read_documents", "transcript_files"]
