import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_talk import conversations, said

from etcdre.records import InputError
from etcdre.speaker_lines import parse_transcript

TALK = [("Ana", "My brother lives in Oslo."), ("Ben", "Since when?"), ("Ana", "Since May.")]
PLAIN = "Ana: My brother lives in Oslo.\nBen: Since when?\nAna: Since May.\n"

TIMED_LAYOUTS = [
    "[{t}] {s}: {x}\n",
    "({t}) {s}: {x}\n",
    "{t} {s}: {x}\n",
    "{t} - {s}: {x}\n",
    "{t}\t{s}\t{x}\n",
    "{s}\t{t}\t{x}\n",
    "[{t}.000 --> {t}.900]  {s}: {x}\n",
    "{s} [{t}]: {x}\n",
    "{s} ({t}): {x}\n",
    "{s} {t}: {x}\n",
    "{s}: [{t}] {x}\n",
    "{s}: ({t})\n{x}\n\n",
    "{s} ({t}):\n{x}\n\n",
    "{s}  {t}  \n{x}\n\n",
    "{s}   {t} {x}\n",
    "{s} | {t}\n{x}\n\n",
    "{t} {s}\n{x}\n",
    "[{s}] {t}\n{x}\n\n",
    "[{t}] [{s}] {x}\n",
    "{t}\n{s}: {x}\n",
    "{t}\n\n{s}\n{x}\n\n",
    "{s}\n{t}\n{x}\n\n",
    "{t}.0 --> {t}.9\n{s}\n{x}\n",
    "7\n{t},000 --> {t},900\n{s}: {x}\n\n",
    "{t} From {s} to Everyone:\n\t{x}\n",
    "**{s}** ({t}): {x}\n\n",
    "**[{t}] {s}:** {x}\n\n",
    "**{s}** *{t}*\n{x}\n\n",
    "`{t}` **{s}**: {x}\n",
    "### {s} ({t})\n\n{x}\n\n",
]
LAYOUTS = [
    "{s}: {x}\n",
    "{s}:{x}\r\n",
    "{s} : {x}\r",
    "{s}：{x}\n",
    "{s}:\t{x}\n\n",
    "   {s}:\n      {x}\n",
    "**{s}:** {x}\n\n",
    "**{s}**: {x}  \n",
    "__{s}:__ {x}\n",
    "*{s}:* {x}\n",
    "_{s}_: {x}\n",
    "- **{s}**: {x}\n",
    "* {s}: {x}\n",
    "> {s}: {x}\n>\n",
    "12. {s}: {x}\n",
    "[{s}]: {x}\n",
    "[{s}] {x}\n",
    "<{s}> {x}\n",
    "{s}\t{x}\n",
    "{s} – {x}\n",
    "{s}\n{x}\n\n",
    "{s}\n{x}\n",
    "**{s}**\n\n{x}\n\n",
    "## {s}\n{x}\n",
]
TITLES = [
    "Weekly call\n",
    "Weekly call\n===========\n\n",
    "# Apollo: kick-off\n\n",
    "Project Apollo: Kick-off\n",
    "Weekly sync: budget\n\n",
    "Interview with Ana Silva: part 2\n\n",
    "Date: 4 May 2024\nAttendees: Ana, Ben\n",
    "**Date:** 4 May\n**Time:** 10:30\n\n---\n\n",
    "Client: Acme\nDate: 4 May\nRoom: 4B\n\n",
    "Date: 4 May\nRoom: 4B\nHost: Ana Silva\n\n",
    "Subject: Oslo\nNote: this call was recorded.\n\n",
    "Participants:\n- Ana\n- Ben\n\nTranscript:\n",
    "Participants:\n- Ana: product manager\n- Ben: engineer\n\n",
    "---\ntitle: Call\nauthor: Kim\ntags:\n  - family\n---\n",
    "Call-20240504-Meeting Recording\nMay 4, 2024, 10:00AM\n45m 12s\n\nAna started transcription\n",
    "Sat, May 04, 2024 10:00AM • 45:12\n\nSUMMARY KEYWORDS\noslo, brother\n\nSPEAKERS\nAna, Ben\n\n",
    "https://example.com/calls/17\n",
    "This call was recorded on Monday.\n\n",
]


def laid_out(layout, talk):
    return "".join(layout.format(s=s, x=x, t=f"00:01:{n:02}") for n, (s, x) in enumerate(talk))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(layout):
    assert parse_transcript(laid_out(layout, TALK)) == [{"speaker": s, "text": x} for s, x in TALK]


@pytest.mark.parametrize("layout", TIMED_LAYOUTS)
def test_layouts_with_times(layout):
    expected = [{"speaker": s, "text": x, "time": 60 + n} for n, (s, x) in enumerate(TALK)]
    assert parse_transcript(laid_out(layout, TALK)) == expected


@pytest.mark.parametrize("title", TITLES)
@pytest.mark.parametrize("layout", ["{s}: {x}\n", "**{s}:** {x}\n\n", "{s}  {t}\n{x}\n\n"])
def test_a_title_block_is_no_turn(title, layout):
    assert said(parse_transcript(title + laid_out(layout, TALK))) == TALK


LABELS = """
Olsen, Ingrid | Dr. Lee | +44 7700 900123 | (555) 010-4477 | SPEAKER_00 | Speaker 1, Speaker 2, Speaker 3, Speaker 4
Ludwig van Dam | O'Neil | Ana Silva (she/her) | J. R. Smith, Jr. | Project manager | THE COURT | Will | An | He Wei
May | Q | I | Me | kim | kim.lee@example.com | 田中 | Søren | محمد | Ana's iPad | John Doe 🤓 | Man in hat | Subject
Head of Sales | =1+1 | R2-D2 | Meeting Room 1 | Ana & Ben | 2 | Robert "Bob" Lee | Mary Page | <script>
O'Neil'); DROP | Ingrid Olsen [Acme]
"""


@pytest.mark.parametrize("name", LABELS.strip().replace("\n", " | ").split(" | "))
def test_speaker_labels(name):
    talk = [*TALK, (name, "Hello there.")]
    assert said(parse_transcript(laid_out("{s}: {x}\n", talk))) == talk
    talk = [(name, "Hello there."), *TALK, (name, "Goodbye.")]
    assert said(parse_transcript(laid_out("{s}: {x}\n", talk))) == talk
    assert said(parse_transcript(laid_out("{s}  {t}\n{x}\n\n", talk))) == talk


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("There is only one thing that I ask of", "you: be on time."),
        ("We went to see my brother and his wife in", "Oslo: it was lovely."),
        ("The plan that we agreed on has just two", "stages: Build and Test."),
        ("The address is", "https://example.com/a:b"),
        ("Let us meet at", "10:30 in the hall."),
        ("Let us meet at", "10:30"),
        ("We are late.", "The problem is this: nobody signed."),
        ("We are late.", "Good news: nobody minds."),
        ("We are late.", "Note: nobody minds."),
        ("We are late.", "Honestly: I don't mind."),
        ("We are late.", "Then Tom said: Go home."),
        ("I have two dates.", "Monday: the dentist."),
        ("I have two places.", "    Bergen: Too wet."),
        ("I went there with Tom", "(my brother)"),
    ],
)
def test_a_wrapped_line_stays_with_its_speaker(first, second):
    turns = parse_transcript(f"{PLAIN}Ben: {first}\n{second}\nAna: Fine.")
    assert said(turns) == [*TALK, ("Ben", f"{first} {second.strip()}"), ("Ana", "Fine.")]


@pytest.mark.parametrize(
    "talk",
    [
        [("Ana", "My brother Tom lives in Oslo.")],
        [("Ana", "hi"), ("Ben", "hello"), ("Kim", "hey")],
        [("ana", "my brother lives in oslo with his wife and kids"), ("ben", "nice"), ("kim", "really")],
        [("Ana", "Hi Ben"), ("Ben", "Hi Ana"), ("Ana", "Note: I moved"), ("Kim", "Where to")],
        [("Kim", "Good morning"), ("Ana", "Morning"), ("Ben", "Hello"), ("Ana", "Shall we start")],
        [("Ana", "10:30"), ("Ben", "Oslo 10:30"), ("Speaker 1", "30 people - or more.")],
        [("Ana", "Well."), ("Ben", "I was going to say that we should go to the"), ("Kim", "Sorry, one moment.")],
        [("Ana", "Well."), ("Ben", "Yes."), ("Ana", "I was about to say that we should go to the"), ("Ben", "shop?")],
    ],
)
def test_short_and_unpunctuated_talk(talk):
    for layout in ("{s}: {x}\n", "{s}: {x}\n\n"):
        assert said(parse_transcript(laid_out(layout, talk))) == talk


@pytest.mark.parametrize("layout", ["{s}: {x}\n", "{s}: {x}\n\n", "{s}  {t}\n{x}\n\n"])
@pytest.mark.parametrize("opening", [("Project Manager", "Shall we start?"), ("Kim", "my dog is ill")])
def test_a_first_speaker_who_never_returns_is_no_title(layout, opening):
    assert said(parse_transcript(laid_out(layout, [opening]) + "\n" + laid_out(layout, TALK))) == [opening, *TALK]


@pytest.mark.parametrize(
    "text",
    [
        "[0:01] Ana: My brother lives in Oslo.\nBen: Since when?\n[0:05] Ana: Since May.",
        "**Ana:** My brother lives in Oslo.\n\nBen: Since when?\n\n**Ana:** Since May.",
        "Ana: My brother lives in Oslo. Ben: Since when? Ana: Since May.",
    ],
)
def test_uneven_transcripts(text):
    assert said(parse_transcript(text)) == TALK


def test_times_in_seconds():
    assert [turn["time"] for turn in parse_transcript("[0.50s -> 2.50s] Ana: Hi.\n[14s] Ben: Hello.")] == [0.5, 14]


def test_colons_under_time_headings_are_speech():
    text = "Ana  0:03\nOslo: cold.\nRome: warm.\nParis: wet.\n\nBen  1:10\nI see.\n\nTranscribed by https://otter.ai"
    assert said(parse_transcript(text)) == [("Ana", "Oslo: cold. Rome: warm. Paris: wet."), ("Ben", "I see.")]


def test_a_turn_may_be_a_time_or_a_noise():
    talk = [("Ana", "When?"), ("Ben", "4:00 A.M."), ("Ana", "[laughs]"), ("Ben", "Really.")]
    assert said(parse_transcript(laid_out("{s}  {t}\n{x}\n\n", talk))) == talk


def test_a_screenplay():
    text = """THE CALL

    INT. KITCHEN - DAY

        ANA
      (whispering)
    My brother lives
    in Oslo.

        BEN (V.O.)
    OK

        KIM
    Who?

    [The door opens.]

        ANA (CONT'D)
    Tom.
    """
    expected = [("ANA", "My brother lives in Oslo."), ("BEN", "OK"), ("KIM", "Who?"), ("ANA", "Tom.")]
    assert said(parse_transcript(text)) == expected


def test_markdown_and_stage_directions_are_not_speech():
    text = (
        "Ana: My **brother** lives in [Oslo](https://example.com).\n\n## Part: two\n\n[Door slams]\n(Note: a pause)\n"
    )
    assert said(parse_transcript(text + "Ben (laughing): Since when?\n*sighs*\nAna: Since May.")) == TALK


@pytest.mark.parametrize(
    "title",
    [
        "## Action items\n",
        "\nAction Items:\n",
        "\n**Meeting summary**\n\n",
        "\nNEXT STEPS\n",
        "\n### ✅ Notes & to-dos\n",
    ],
)
@pytest.mark.parametrize("layout", ["{}: {}\n", "**{}:** {}\n\n", "{}  0:12\n{}\n\n"])
def test_notes_below_the_talk_are_not_the_last_speakers(title, layout):
    talk = "".join(layout.format(*turn) for turn in TALK)
    turns = parse_transcript(talk + title + "- Ask my boss Kim.\n- Ben: book a room.\n")
    assert said(turns) == [*TALK, ("Unknown speaker", "Ask my boss Kim. Ben: book a room.")]


def test_the_talk_goes_on_after_notes():
    turns = parse_transcript(PLAIN + "\n**Decision:** Kim leads.\n\nBen: Good.\nThanks.\n\n## Next steps\n\nAna: Bye.")
    assert said(turns) == [*TALK, ("Unknown speaker", "Kim leads."), ("Ben", "Good. Thanks."), ("Ana", "Bye.")]


@pytest.mark.parametrize(
    ("ending", "spoken"),
    [
        ("Ben: Two things.\nNext steps:\nI call Kim.", "Two things. Next steps: I call Kim."),
        ("Ben: Fine.\n\nNote: I was late.", "Fine. Note: I was late."),
        ("Ben:\n\nAction items", "Action items"),
    ],
)
def test_a_speaker_may_talk_of_notes(ending, spoken):
    assert said(parse_transcript(PLAIN + ending)) == [*TALK, ("Ben", spoken)]


def test_chinese():
    turns = parse_transcript("时间：五月四日\n小王：我哥哥住在\n北京。\n小李：真的吗？")
    assert said(turns) == [("小王", "我哥哥住在北京。"), ("小李", "真的吗？")]


@pytest.mark.parametrize(
    "text",
    [
        "Tom lives in Oslo. He works for Acme.",
        "The plan is simple: we move to Oslo.",
        "Tom has three children: Ana, Ben and Kim.",
        "Tom said: I live in Oslo.",
        "In Oslo: a story of two brothers.",
        "Note: Tom lives in Oslo.\nDate: 4 May",
        "See https://example.com at 10:30.",
        "Tom lives in Oslo with his wife.\nBergen: that is where he was born.",
        "Dune: Part Two is a film.\n\nIt came out in 2024.\n\nIt is long.",
        "INTRODUCTION\nTom lives in Oslo.\n\nMETHODS\nWe asked him.",
        "# Oslo\nIt is cold.\n\n# Rome\nIt is warm.",
        "Oslo - a cold city.\nRome - a warm one.",
        "[00:01] Hello there.\n[00:05] I live in Oslo.",
        "00:01 Hello\n00:05 I live in Oslo.\n00:09 Really",
        "0:01\nHello\n0:05\nI live in Oslo.\n0:09\nReally",
        "[Music] Hello there.\n[Applause] Thank you.\n[Music] I live in Oslo.",
        "[1] Olsen, A history of Oslo.\n[2] Lee, Rome.",
        "To the Editor: Tom lives in Oslo.",
        "他说：我住在北京。",
    ],
)
def test_text_without_speakers_is_refused(text):
    with pytest.raises(InputError, match="names no speakers"):
        parse_transcript(text)


def test_much_text_above_the_first_speaker_is_not_dropped():
    with pytest.raises(InputError, match=r"line 2: the text above the first speaker \(Ana\)"):
        parse_transcript("Title\n" + "Somebody says a good deal here.\n" * 20 + PLAIN)


@pytest.mark.parametrize(("text", "cause"), [(" \n", "empty"), ("Ana:\nBen:", "nobody says anything")])
def test_nothing_said(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_transcript(text)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(conversations(), st.sampled_from(LAYOUTS[:16] + TIMED_LAYOUTS), st.integers(40, 200))
def test_any_conversation_survives_its_layout_and_wrapping(talk, layout, width):
    wrapped = [(speaker, textwrap.fill(text, width, break_on_hyphens=False)) for speaker, text in talk]
    assert said(parse_transcript(laid_out(layout, wrapped))) == talk


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from([*"\n\n\n :：*_[]()#>-\t.", "Ana", "Ben", ": ", "0:03", "Date", "hi", "-->", "{gap}"])))
def test_any_text_gives_turns_or_a_message(pieces):
    try:
        turns = parse_transcript("".join(pieces))
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert turns and all(turn["speaker"].strip() and turn["text"].strip() for turn in turns)
