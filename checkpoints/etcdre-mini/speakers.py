"""Speakers and the words by which people are called."""

import re
import unicodedata
from collections import defaultdict
from functools import lru_cache
from itertools import islice

_CHORUS = re.compile(r"Speaker \d+(?:, ?Speaker \d+)+")  # DialogRE's way to say that several speak at once
_NUMBERED = re.compile(r"\d|^[a-z]$|^(?:speaker|spk|unknown|unidentified)\b", re.IGNORECASE)
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]| \| .*")  # "Ana Silva (she/her)", "Ana Silva | Acme"
_WORD = re.compile(r"\w+(?:['-]\w+)*")
# Mr and Mrs stay in a name: Mrs Olsen need not be Per Olsen.
_TITLES = frozenset(["dr", "doctor", "prof", "professor"])
_TITLE = re.compile(r"(?:(?P<man>mr)|(?P<woman>mrs|ms|miss)|(?P<degree>dr|doctor|prof|professor))\b", re.IGNORECASE)
_ROLES = frozenset(
    """
    admin advisor agent ai analyst anchor announcer assistant attorney aunt auntie boss bot boy caller candidate chair
    chairman child client clinician coach colleague counsel counsellor counselor customer dad daughter designer
    developer director driver employee engineer expert facilitator father female friend girl grandma grandpa guest host
    human instructor interface interviewee interviewer judge lawyer lead male mama man manager marketing me member model
    moderator mom mother mum narrator nurse officer operator panelist papa parent participant patient person presenter
    receptionist rep reporter representative researcher respondent room sales son speaker spk student support system
    teacher therapist tutor uncle unidentified unknown user voice waiter witness woman you
    """.split()  # noqa: SIM905
)


@lru_cache(maxsize=4096)
def name_words(name: str) -> tuple[str, ...]:
    """The words that identify a name, without case, accents, titles and asides."""
    letters = unicodedata.normalize("NFKD", _ASIDE.sub(" ", name).replace("’", "'").casefold())
    words = _WORD.findall("".join(letter for letter in letters if not unicodedata.combining(letter)))
    return tuple(word for word in words if word not in _TITLES)


@lru_cache(maxsize=4096)
def is_personal_name(label: str) -> bool:
    """Whether a speaker's label is a name ("Ana Silva"), not a number or a role ("SPEAKER_01", "Project Manager")."""
    words = name_words(label)
    if (
        not words
        or any(letter.isdigit() for letter in "".join(words))
        or (max(map(len, words)) < 2 and label.isascii())
    ):
        return False
    parts = [part for word in words for part in re.split("[_-]", word)]
    return parts[0] not in _ROLES and parts[-1] not in _ROLES


def is_numbered(label: str) -> bool:
    """Whether a speaker's label says nothing of who it is: "Speaker 2", "SPEAKER_01", "B", a phone number."""
    return bool(_NUMBERED.search(label))


def is_short_for(name: str, fuller: str) -> bool:
    """Whether all the words of `name` are in `fuller`, as with "Ingrid" and "Ingrid Olsen"."""
    return bool(name_words(name)) and set(name_words(name)) <= set(name_words(fuller))


def have_other_titles(first: str, second: str) -> bool:
    """Whether two names are told apart by their titles, as "Dr Olsen" and "Mrs Olsen" are."""
    titles = [_TITLE.match(name) for name in (first, second)]
    return len({title.lastgroup for title in titles if title}) == 2


class Cast:
    """The speakers of one conversation so far, each under the first spelling of its label."""

    def __init__(self, *, named_speakers: bool = True) -> None:
        self.named_speakers = named_speakers
        self._by_label: dict[str, str] = {}
        self._by_word: defaultdict[str, list[str]] = defaultdict(list)

    def add(self, label: str) -> tuple[str, ...]:
        """Note a turn's label, and return who speaks in that turn."""
        labels = [part.strip() for part in label.split(",")] if _CHORUS.fullmatch(label) else [label]
        for speaker in labels:
            if self.labelled(speaker) is None:
                self._by_label[fold(speaker)] = speaker
                for word in set(name_words(speaker)) if self.is_named(speaker) else ():
                    self._by_word[word].append(speaker)
        return tuple(dict.fromkeys(self._by_label[fold(speaker)] for speaker in labels))

    @property
    def speakers(self) -> list[str]:
        return list(self._by_label.values())

    def is_named(self, speaker: str) -> bool:
        return self.named_speakers and is_personal_name(speaker)

    def labelled(self, name: str) -> str | None:
        """The speaker whose label `name` is."""
        return self._by_label.get(fold(name))

    def called(self, name: str) -> str | None:
        """The one speaker whom a spoken name can mean."""
        words = name_words(name)
        candidates = min((self._by_word.get(word, []) for word in words), key=len, default=[])
        matches = list(islice((speaker for speaker in candidates if is_short_for(name, speaker)), 2))
        return self.labelled(name) or (matches[0] if len(matches) == 1 else None)

    def short_names(self, speaker: str) -> list[str]:
        """The parts of a speaker's label that mean no other speaker."""
        name = _ASIDE.sub(" ", speaker).strip()
        parts = [name, *(word for word in _WORD.findall(name) if len(word) > 1)]
        # A particle such as "van" is no name on its own.
        parts = [part for part in parts if not part.islower() or name.islower()]
        return [part for part in dict.fromkeys(parts) if self.is_named(speaker) and self.called(part) == speaker]


def fold(name: str) -> str:
    """A name without the differences of case, spacing and apostrophe that do not make it another name."""
    return " ".join(name.replace("’", "'").casefold().split())
