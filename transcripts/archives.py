"""Word documents and zipped chats. Nothing is unpacked past a limit, whatever an archive claims about its sizes."""

import io
import zipfile
import zlib
from pathlib import PurePosixPath
from typing import Any

from etcdre.records import InputError
from etcdre.text_files import MAX_TEXT_BYTES
from etcdre.transcripts.formats import format_by_name

MAX_MEMBERS = 10_000
MAX_XML_TAGS = 3_000_000  # a parsed tag takes far more memory than its bytes

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_RUN_MARKS = {f"{_W}tab": "\t", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}


def unpack(data: bytes) -> tuple[str | None, bytes]:
    """The name and content of an archive's one transcript, or None and a Word document that is safe to open."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
            if len(members) > MAX_MEMBERS:
                raise InputError(f"the archive holds more than the limit of {MAX_MEMBERS:,} files")
            if "[Content_Types].xml" in archive.namelist():
                return None, _without_media(archive)
            member = _only_transcript(members)
            return member.filename, _read(archive, [member])[0]
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError):
        raise InputError("is a damaged or password-protected .docx or .zip file") from None


def docx_text(data: bytes) -> str:
    """A Word document's paragraphs, with a blank line between them, and its tables' rows with tabs between cells."""
    import docx

    try:
        body = docx.Document(io.BytesIO(data)).element.body
        return "\n\n".join(text for block in body if (text := _block_text(block)).strip())
    except (KeyError, ValueError, SyntaxError, AttributeError, TypeError):  # lxml's error is a SyntaxError
        raise InputError("is a damaged Word document; open it in Word and save it again") from None


def _only_transcript(members: list[zipfile.ZipInfo]) -> zipfile.ZipInfo:
    names = [(PurePosixPath(member.filename).name, member) for member in members]
    chats = [member for name, member in names if name.startswith(("_chat", "WhatsApp")) and name.endswith(".txt")]
    texts = [member for name, member in names if format_by_name(name) not in (None, "docx", "zip") and name[0] != "."]
    if len(found := chats or texts) != 1:
        raise InputError(f"the archive holds {len(found)} text files, not one chat; unpack it and pass the folder")
    return found[0]


def _without_media(archive: zipfile.ZipFile) -> bytes:
    """A copy of known size, since python-docx unpacks every part whole."""
    if not any(name.startswith("word/") for name in archive.namelist()):
        raise InputError("is an Office file, but not Word's; save a spreadsheet as CSV")
    parts = [member for member in archive.infolist() if member.filename.endswith((".xml", ".rels"))]
    contents = dict(zip((part.filename for part in parts), _read(archive, parts), strict=True))
    if sum(content.count(b"<") for content in contents.values()) > MAX_XML_TAGS:
        raise InputError(f"the document has more than the limit of {MAX_XML_TAGS:,} XML tags; save it as text")
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w") as target:
        for name in dict.fromkeys(archive.namelist()):
            target.writestr(name, contents.get(name, b""))
    return copy.getvalue()


def _read(archive: zipfile.ZipFile, members: list[zipfile.ZipInfo]) -> list[bytes]:
    if sum(member.file_size for member in members) > MAX_TEXT_BYTES:
        raise InputError(f"unpacks to more than the limit of {MAX_TEXT_BYTES // 2**20} MB; split it into smaller parts")
    contents = []
    for member in members:
        # zipfile bounds the output of deflate alone, and only when it is given a size.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError("the archive uses an unusual compression; unpack it and pass the folder")
        with archive.open(member) as stream:
            contents.append(stream.read(member.file_size + 1))
    return contents


def _block_text(block: Any) -> str:
    if block.tag == f"{_W}p":
        return _paragraph_text(block)
    if block.tag == f"{_W}tbl":
        rows = ([" ".join(_block_text(cell).split()) for cell in row.tc_lst] for row in block.tr_lst)
        return "\n".join("\t".join(cells) for cells in rows)
    return "\n\n".join(filter(None, map(_block_text, block)))  # a cell or a content control


def _paragraph_text(paragraph: Any) -> str:
    """Unlike python-docx's `text`, this keeps tracked insertions and the words inside fields."""
    texts = []
    for run in paragraph.iter(f"{_W}r"):
        if next(run.iterancestors(f"{_W}del", f"{_W}moveFrom", f"{_W}txbxContent"), None) is None:
            texts += [(part.text or "") if part.tag == f"{_W}t" else _RUN_MARKS.get(part.tag, "") for part in run]
    text = "".join(texts).strip()
    is_heading = (paragraph.style or "").startswith(("Heading", "Title", "Subtitle"))
    return f"# {text}" if is_heading and text else text
