"""The report as a user meets it, in one headless Chromium."""

import os
import random
import shutil
from itertools import combinations

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

from etcdre import export

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync --window-size=1440,900"""


class Page:
    def __init__(self, browser):
        self.browser, self.run = browser, browser.execute_script

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def texts(self, selector):
        return self.run("return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)", selector)

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def wait(self, condition):
        WebDriverWait(self.browser, 30, 0.05).until(lambda _: condition())

    def settle(self):
        self.browser.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def click_graph(self, selector):
        """A real click, on the canvas, at a node or at the middle of an edge."""
        script = "const e = graph.cy.$(arguments[0]); return e.isEdge() ? e.renderedMidpoint() : e.renderedPosition()"
        point, panel = self.run(script, selector), self.find("#graph")
        offset = point["x"] - panel.size["width"] / 2, point["y"] - panel.size["height"] / 2
        ActionChains(self.browser, 0).move_to_element_with_offset(panel, *offset).click().perform()

    def facts(self):
        return self.texts("#facts li > :first-child")

    def arrows(self):
        self.settle()  # Cytoscape applies a change of style at its next frame
        return self.run("return graph.cy.edges(':visible').map((edge) => edge.data('name'))")

    def mark_is_in_view(self):
        self.settle()
        mark, panel = self.find("mark").rect, self.find("#transcript").rect
        return panel["y"] <= mark["y"] <= panel["y"] + panel["height"] - mark["height"]


@pytest.fixture(scope="module")
def browser():
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("needs chromium and chromedriver on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.arguments.extend(FLAGS.split())
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


@pytest.fixture
def opened(browser, tmp_path):
    def open_report(records=None, *, html=None):
        path = tmp_path / "report.html"
        if html is None:
            export.save(records, path)
        else:
            path.write_text(html, encoding="utf-8")
        browser.get(path.as_uri())
        page = Page(browser)
        page.settle()
        return page

    yield open_report
    assert browser.get_log("browser") == []  # no script failed, and nothing was blocked or missing


def meeting(entities, turns):
    rng = random.Random(0)
    relations = [
        {"subject": f"Person {rng.randrange(min(n, 12))}", "relation": "per:friends", "object": f"Person {n}",
         "score": 1 - n / 2000, "evidence": [{"turn": turns * n // (entities - 1) - 1, "start": 0, "end": 4}]}
        for n in range(1, entities)
    ]  # fmt: skip
    lines = [{"speaker": "Ana", "text": f"Line {n}." + " And so on." * rng.randrange(12)} for n in range(turns)]
    return {"turns": lines, "relations": relations}


def test_a_click_on_an_edge_shows_its_evidence(opened, call):
    page = opened(call)
    assert page.facts() == ["Ana has parent Tom", "Zoë has boss Ida", "Tom lives in Oslo"]
    page.click_graph("edge[name = 'has parent']")
    assert page.texts("#evidence h2") == ["Ana has parent Tom per:parents · score 0.97"]
    assert page.texts("blockquote") == ["“My father Tom is here.”", "“Dad lives in Oslo now.”"]
    assert page.texts("figcaption")[0] == "Speaker 1 · 0:12 · turn 0"
    assert page.texts("mark") == ["father", "Dad"]  # the first follows two characters that UTF-16 counts twice
    page.click_graph("edge[name = 'lives in']")
    assert "No evidence" in page.find("#evidence").text
    assert page.texts(".passage p") == [turn["text"] for turn in call["turns"]]


def test_a_click_on_an_entity_shows_its_names_facts_and_mentions(opened, call):
    page = opened(call)
    page.click_graph("node[name = 'Tom']")
    assert page.texts("#evidence li") == ["Ana has parent Tom", "Tom lives in Oslo"]
    assert page.texts("mark") == ["Tom"]
    page.click_graph("node[name = 'Ana']")
    assert "also called Speaker 1, Annie" in page.find("#evidence").text


def test_the_filters_narrow_both_the_list_and_the_graph(opened, call):
    page = opened(call)
    page.find("#facts li:nth-child(2)").click()
    page.find("#score").send_keys(Keys.RIGHT)
    page.wait(lambda: page.arrows() == ["has parent", "lives in"])  # a fact without a score stays
    assert (page.find("#count").text, page.texts("mark")) == ("2 of 3", [])
    Select(page.find("#relation")).select_by_value("per:boss")
    assert (page.facts(), page.find("#empty").text) == ([], "No fact passes these filters.")
    page.find("#score").send_keys(Keys.HOME)
    page.wait(lambda: page.arrows() == ["has boss"])
    Select(page.find("#relation")).select_by_index(0)
    for words, arrows in [("zoe", ["has boss"]), ("ANNIE father", ["has parent"]), ("nobody", [])]:
        page.press("/", words)
        page.wait(lambda arrows=arrows: page.arrows() == arrows)
        assert len(page.facts()) == len(arrows)
        page.find("h1").click()


def test_the_keyboard_reaches_everything(opened, call, prose):
    page = opened([call, prose])
    reached = []
    for _ in range(11):
        page.press(Keys.TAB)
        reached.append(page.browser.switch_to.active_element.get_attribute("id"))
    assert " ".join(reached) == "picker search relation score facts evidence graph zoom-in zoom-out zoom-fit transcript"
    page.press("/", Keys.ENTER, Keys.DOWN)
    assert (page.texts("mark"), page.texts("[aria-selected] b")) == (["boss"], ["Zoë", "Ida"])
    page.press(Keys.HOME, Keys.TAB, Keys.TAB, Keys.ENTER)  # on to the subject
    assert "also called" in page.find("#evidence").text
    page.press(Keys.TAB, Keys.ENTER)  # and to its fact
    assert page.texts("mark") == ["father", "Dad"]
    page.press(Keys.ESCAPE)
    assert page.texts("mark") == []
    view = "return [graph.cy.zoom(), graph.cy.pan().x]"
    zoom, left = page.run(view)
    page.find("#graph").send_keys(Keys.LEFT)
    assert page.run(view)[1] > left
    page.press("+")
    assert page.run(view)[0] > zoom


def test_the_picker_opens_prose_and_documents_without_facts(opened, call, prose):
    page = opened([call, {**prose, "id": "call"}, {"turns": call["turns"]}])
    assert page.texts("#picker option") == ["1. call (3 facts)", "2. call (1 fact)", "3. document 3 (0 facts)"]
    Select(page.find("#picker")).select_by_index(1)
    page.click_graph("edge")
    assert page.texts("mark") == ["Aarhus", "Airport", "Aarhus"]
    assert "\n".join(page.texts(".passage p")) == prose["text"]
    Select(page.find("#picker")).select_by_index(2)
    assert (page.find("#empty").text, page.arrows(), len(page.texts(".passage"))) == ("No facts found.", [], 3)


def test_the_zoom_buttons_cover_none_of_the_graph(opened, call):
    page = opened(call)
    drawing = page.find("#graph").rect
    assert page.find("#zoom").rect["y"] >= drawing["y"] + drawing["height"] - 1


def test_a_report_of_nothing_says_so(opened):
    assert opened([]).find("h1").text == "No documents"


def test_names_stay_text_and_nothing_is_requested(opened, awkward, triples):
    page = opened(awkward)
    assert page.facts() == [" ".join(triple) for triple in triples(awkward)]
    for index, turn in enumerate(awkward["turns"]):
        page.run("document.querySelectorAll('#facts li')[arguments[0]].click()", index)
        assert page.texts("mark") == [turn["text"]]
        page.run("document.querySelector('#evidence button').click()")
    assert (page.browser.title, page.texts("img"), len(page.texts("script"))) == (awkward["id"], [], 2)
    assert page.run("return performance.getEntriesByType('resource').length") == 0


def test_the_policy_stops_any_other_script_and_any_file(opened, call, tmp_path):
    (tmp_path / "other.js").write_text("document.title = 'ran'")
    added = "<script>document.title = 'ran'</script><script src='other.js'></script></body>"
    page = opened(html=export.report(call).html.replace("</body>", added))
    assert page.browser.title == "call"
    assert ["Content Security Policy" in entry["message"] for entry in page.browser.get_log("browser")] == [True, True]


def test_in_a_notebook_the_report_works_and_is_isolated(opened, call):
    page = opened(html="<!doctype html><meta charset=utf-8><h1>Notes</h1>" + export.report(call)._repr_html_())
    assert page.texts("h1") == ["Notes"]
    assert page.run("return document.querySelector('iframe').contentDocument") is None
    page.browser.switch_to.frame(0)
    page.settle()
    page.click_graph("edge[name = 'has parent']")
    assert page.texts("mark") == ["father", "Dad"]


def test_200_entities_and_10_000_turns_stay_readable(opened):
    page = opened(meeting(200, 10_000))
    boxes = page.run("""return graph.cy.nodes().not('.crowded').map((node) =>
        node.renderedBoundingBox({ includeNodes: false, includeOverlays: false }))""")
    assert len(boxes) >= 20
    margin = 12  # a label's box takes in its outline and some space
    for a, b in combinations(boxes, 2):
        assert any(min(a[f"{axis}2"], b[f"{axis}2"]) - max(a[f"{axis}1"], b[f"{axis}1"]) < margin for axis in "xy")
    for key, line in [(Keys.END, "Line 9999."), (Keys.PAGE_UP, "Line 9496."), (Keys.HOME, "Line 49.")]:
        page.find("#facts").send_keys(key)
        assert page.texts(".cited p")[0].startswith(line)
        assert page.mark_is_in_view()
        assert page.run("return graph.cy.nodes('.near').not('.crowded').length") == 2


def test_too_many_facts_are_all_listed_and_each_can_be_drawn(opened):
    pairs = [
        {"subject": f"a{n % 29}", "relation": f"r{n}", "object": f"b{n % 19}", "score": 1 / n} for n in range(1, 511)
    ]
    page = opened({"text": "", "relations": pairs})
    assert (len(page.facts()), len(page.arrows()), "r510" in page.arrows()) == (510, 500, False)
    assert page.find("#partial").text.startswith("500 of 510 facts are drawn")
    page.find("#facts").send_keys(Keys.END)
    assert page.run("return graph.cy.edges('.chosen:visible').data('name')") == "r510"
