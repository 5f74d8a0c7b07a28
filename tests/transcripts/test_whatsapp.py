from datetime import datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_talk import conversations

STAMPS = [
    "[%d/%m/%Y, %H:%M:%S] ",
    "\u200e[%m/%d/%y, %I:%M:%S\u202f%p] ",
    "[%d.%m.%y, %H:%M:%S] ",
    "[%Y-%m-%d %H:%M:%S] ",
    "[%Y-%m-%dT%H:%M:%SZ] ",
    "[%H:%M, %d/%m/%Y] ",
    "%d/%m/%Y, %H:%M - ",
    "%m/%d/%y, %I:%M %p - ",
    "%d-%m-%Y %H:%M - ",
    "%d.%m.%Y, %H.%M - ",
    "%Y/%m/%d, %H:%M - ",
    "%d/%m/%Y à %H:%M - ",
]


def test_ios(turns):
    text = """[31/05/2024, 14:00:00] Family: \u200eNachrichten und Anrufe sind Ende-zu-Ende-verschlüsselt.
[31/05/2024, 14:30:00] ~\u202fAna: My list:
Oslo: cold

Rome: warm \u200e<This message was edited>
\u200e[31/05/2024, 14:30:05] Ben: \u200eimage omitted
\u200e[31/05/2024, 14:30:06] Ben: plan.pdf • \u200e3 pages \u200edocument omitted
\u200e[31/05/2024, 14:30:09] \u202a+44\u00a07700\u00a0900123\u202c: My dog \u200e<attached: 01-PHOTO.jpg>
"""
    assert turns(text) == [("Ana", "My list: Oslo: cold Rome: warm", 0), ("+44 7700 900123", "My dog", 9)]


def test_android(turns):
    text = """5/31/24, 11:58 AM - Messages and calls are end-to-end encrypted. Tap to learn more.
5/31/24, 11:58 AM - Ana created group "Trip: Oslo"
5/31/24, 11:58 AM - Ana changed the subject from "Trip" to "Trip: Rome"
5/31/24, 11:59 AM - Ana: I added you: welcome
5/31/24, 12:00 PM - Ben: <Media omitted>
5/31/24, 12:00 PM - Ben: This message was deleted
5/31/24, 12:01 PM - Bob "B" Lee: IMG-1.jpg (file attached)
My dog
5/31/24, 12:02 PM - Kim left
"""
    assert turns(text) == [("Ana", "I added you: welcome", 0), ('Bob "B" Lee', "My dog", 120)]


@pytest.mark.parametrize(
    ("dates", "days", "warns"),
    [
        (["01/02/24", "13/02/24"], 12, False),
        (["02/01/24", "02/13/24"], 12, False),
        (["05/02/24", "01/03/24"], 25, False),  # the other order would run backwards
        (["01/02/24", "01/02/24"], 0, False),
        (["01/02/24", "03/02/24"], 2, True),
    ],
)
def test_date_order(turns, caplog, dates, days, warns):
    assert turns(f"{dates[0]}, 10:00 - Ana: Hi\n{dates[1]}, 10:00 - Ben: Hi", "a.txt")[1][2] == days * 86400
    assert ("a.txt: dates such as" in caplog.text) == warns


@settings(derandomize=True, deadline=None, max_examples=100)
@given(conversations(), st.sampled_from(STAMPS), st.integers(1, 3000))
def test_any_chat_in_any_date_style(turns, talk, stamp, minutes):
    start, step = datetime(2023, 12, 30, 23, 50), timedelta(minutes=minutes)
    lines = [
        f"{start + n * step:{stamp}}{speaker}: {text.replace(' too', chr(10) + 'too')}"
        for n, (speaker, text) in enumerate(talk)
    ]
    assert turns("\n".join(lines)) == [(*turn, n * minutes * 60) for n, turn in enumerate(talk)]
