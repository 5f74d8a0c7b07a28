"""Whether the words that open a line can be a speaker's label."""

import re
from enum import Enum
from functools import lru_cache

from .speakers import is_personal_name, name_words

LONGEST_LABEL = 80


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# What heads a line of a title block, a remark, a list or a noise.
_HEADINGS = _words("""
    absent abstract action actions address agenda apologies attendance attendees attending audio background by call
    caution cc chapter code conclusion contact context conversation correction created date decision decisions
    description details disclaimer discussion duration edit email end episode error example fade figure file filename
    format from goal http https id important info ingredients interview introduction invitees item items keywords
    language length link location mailto meeting minutes nb name next note notes objective outcome overview part
    participants phone place points pps present project ps purpose re reason recorded recording ref reference reminder
    result results scene section sent session source speakers start started status step steps summary table tags tel
    time tip title to todo topic topics transcribed transcript transcription type update url venue version warning
    website
    applause crosstalk inaudible laughter music noise pause silence
    datum teilnehmer thema fecha 时间 日期 地点 主题 备注 注 注意 标题 参会人员
""")
# Words that are in no name when written in lower case. "Will", "An" and "He" are names with a capital.
_CLAUSE_WORDS = _words("""
    about actually after again also although anyway are as asked basically be because been before but could did does
    finally first firstly follows had has have here here's honestly how however i'd i'll i'm i've if into is it it's its
    just lastly listen look meanwhile namely no not now oh ok okay or our plus please really remember said say says
    second secondly she should some still that that's their then there there's these they thing things third this those
    told too us was we we'll we're well were what when where which while who why would wrote yeah yes you're your
""")
_SMALL_WORDS = _words("a an and at by for from he her his i in like me my of on one so the to two with you")
_SPOKEN_WORDS = _words("are hello hey hi i i'm is it's me morning my ok okay thanks was we welcome yeah yes you your")
_PARTICLES = _words("af al and at av bin binti da das de del della den der di do dos du el from ibn la le of ten ter")
_PARTICLES |= _words("the van von y zu")
_CALENDAR = _words("""
    january february march april may june july august september october november december jan feb mar apr jun jul aug
    sep sept oct nov dec monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun
    today tomorrow yesterday at on st nd rd th
""")
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|<[^<>]*>| \| .*|(?<= )[\"“][^\"“”]*[\"”](?= )")
_NEVER_IN_A_NAME = re.compile(
    r"""
    [\t，。！？；] | [ ]=[ ] | \w{4}\.$ | \w{5}\.[ ] | \w[,!?]$  # punctuation, but not "Jr." or "Prof. Lee"
    | ^[.,"“{(\[] | \d[/:]\d | .[说道]$ | :[ ]  # a quotation, date or time, "said" in Chinese, or a whole turn
    """,
    re.VERBOSE,
)
_RARE_IN_A_NAME = re.compile(r"[!;\"“”{}<>()\[\]\\]|\w\?")
_PHONE_NUMBER = re.compile(r"\+[\d ()\-‑]{7,24}|(?:[ ()-]{0,2}\d){10,15}")


class LabelKind(Enum):
    NAME = "a name, number or role: 'Dr. Lee', 'ana', 'SPEAKER_00', '+44 7700 900123'"
    PHRASE = "a speaker only on further evidence: 'Man in hat', 'Good news'"
    HEADING = "'Date', 'Action items'"
    OTHER = "part of a sentence"


@lru_cache(maxsize=4096)
def label_kind(label: str) -> LabelKind:
    if _PHONE_NUMBER.fullmatch(label):
        return LabelKind.NAME
    bare = _ASIDE.sub(" ", label).strip() or label.strip("<>")
    words = re.findall(r"[^\W\d_]+(?:['’.@_-]\w+)*", bare)
    lowered = [word.lower().replace("’", "'") for word in words]
    if not bare or len(label) > LONGEST_LABEL or len(set(lowered)) > 6 or _NEVER_IN_A_NAME.search(bare):
        return LabelKind.OTHER
    if not words:  # a number or an emoji
        is_name = re.fullmatch(r"#?\d\d?|\?+|[=@]\S+|[^\x00-\u25ff]+", bare)
        return LabelKind.NAME if is_name else LabelKind.OTHER
    if _HEADINGS.issuperset(lowered) or "".join(lowered).replace(".", "") in _HEADINGS:
        return LabelKind.HEADING
    if _CALENDAR.issuperset(lowered) and (len(bare.split()) > 1 or lowered[0].endswith(("day", "morrow"))):
        return LabelKind.HEADING
    if _CLAUSE_WORDS.issuperset(lowered) or _CLAUSE_WORDS.intersection(word.replace("’", "'") for word in words):
        return LabelKind.OTHER
    kind = _name_or_phrase(bare, words, lowered)
    return LabelKind.PHRASE if kind is LabelKind.NAME and _RARE_IN_A_NAME.search(bare) else kind


def has_heading_word(label: str) -> bool:
    """Whether a label could as well be a title, as "Project Apollo" could."""
    return bool(_HEADINGS.intersection(name_words(label))) or label.lower() in ("subject", "author", "organizer")


def sounds_spoken(text: str) -> bool:
    """Whether what follows a label is speech, rather than a title or a value as in "Room: 4B"."""
    words = text.lower().replace("’", "'").split()
    return len(words) > 8 or text.endswith(tuple(".?!…。？！")) or bool(_SPOKEN_WORDS.intersection(words))


def ends_mid_phrase(line: str) -> bool:
    """Whether a line ends as no speaker would end a turn."""
    return line.endswith(",") or line.rpartition(" ")[2] in _SMALL_WORDS - {"me", "you", "her", "one", "two", "so"}


def _name_or_phrase(bare: str, words: list[str], lowered: list[str]) -> LabelKind:
    opens_a_clause = len(words) > 1 and lowered[0] in _CLAUSE_WORDS | {"and", "at", "for", "in", "on", "one", "with"}
    opens_a_clause |= lowered[:2] == ["to", "the"]
    if bare.islower():
        if len(words) > 3 or (len(words) > 1 and _SMALL_WORDS.intersection(words)):
            return LabelKind.OTHER
        return LabelKind.NAME
    if not opens_a_clause:
        capitalised = all(not word.islower() or word in _PARTICLES for word in words) and not words[-1].islower()
        if capitalised and max(map(len, words)) <= (40 if bare.lower() != bare.upper() else 12):
            return LabelKind.NAME
        if len(words) <= 3 and not is_personal_name(bare):  # "Project manager", "Unknown speaker"
            return LabelKind.NAME
    return LabelKind.PHRASE if len(words) <= 5 and not opens_a_clause else LabelKind.OTHER
