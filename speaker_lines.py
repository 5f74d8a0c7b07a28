"""`Name: text` transcripts into turns."""

from .records import InputError, Turn


def parse_transcript(text: str) -> list[Turn]:
    turns: list[Turn] = []
    for number, line in enumerate(text.splitlines(), 1):
        speaker, colon, said = line.partition(":")
        if colon and speaker.strip():
            turns.append({"speaker": speaker.strip(), "text": said.strip()})
        elif line.strip():
            raise InputError("expected `Name: text`", line=number)
    return turns
