"""Which text a page's styles hide. The answers follow from the CSS specifications."""

import pytest

from verify.manuscript.html import read_html

# The number in this page is the subject of each stylesheet.
PAGE = (
    '<html><div id="top" class="outer wide"><div><p class="a Big" id="Note" lang="en" data-x>'
    "<i>0.5</i></p></div></div>words</html>"
)


def fate(page):
    """Say whether the page's 0.5 is shown, hidden, or reported as not read."""
    manuscript = read_html("m.html", page + "words")
    if "0.5" in manuscript.text:
        assert not manuscript.unread
        return "shown"
    return "unread" if manuscript.unread else "hidden"


@pytest.mark.parametrize(
    ("selector", "expected"),
    [
        *[
            (selector, "hidden")
            for selector in (
                "p",
                "P",
                ".Big",
                "#Note",
                "p.a#Note",
                "[lang]",
                "[data-x]",
                "[lang=en]",
                "p[lang='en']",
                "div *",
                ":root p",
                "div i",
                "div>p",
                "#top > div > .a",
                "html > div p",
                ".outer.wide div i",
                "b,\n i",
                ", i",
            )
        ],
        *[
            (selector, "shown")
            for selector in (
                "b",
                ".big",
                "#note",
                ".p",
                "#a",
                "p.b",
                "b.a",
                "p#top",
                "[title]",
                "[lang=de]",
                "p:root",
                "b i",
                "p div",
                "p p",
                "div > i",
                "#top > p",
                "div div div p",
                "p:hover",
                "p::after",
                "p:before",
                "b:first-child",
                "b i:first-child",
                "p + b",
            )
        ],
        *[
            (selector, "unread")
            for selector in (
                "p:first-child",
                "div > :not(b)",
                "p:not(:nth-child(2))",
                "p[lang^=e]",
                "b + p",
                "b~p",
                "b + u ~ div i",
                "b +",
            )
        ],
    ],
)
def test_a_rule_hides_what_its_selector_selects(selector, expected):
    assert fate(f"<style>{selector} {{display: none}}</style>{PAGE}") == expected


@pytest.mark.parametrize(
    ("css", "expected"),
    [
        ("p{display:none} p{display:block}", "shown"),
        ("p{display:block} p{display:none}", "hidden"),
        ("p{display:none} p{color:red}", "hidden"),
        (".a{display:none} .Big{display:block}", "shown"),
        (".Big{display:none} .a{display:block}", "shown"),
        ("div p{display:none} p{display:block}", "hidden"),
        ("p{display:none} [lang]{display:block} div div p{display:none}", "shown"),
        ("[lang]{display:none} .a{display:block}", "shown"),
        (".a{display:none} [lang]{display:block}", "shown"),
        (".outer [lang]{display:none} .a{display:block}", "hidden"),
        (".a{display:none} html div div p{display:block}", "hidden"),
        ("#Note{display:none} .outer.wide .a.Big{display:block}", "hidden"),
        ("p{display:none} * p{display:block} p{display:none}", "hidden"),
        ("p{display:none !important} #Note{display:block}", "hidden"),
        ("#Note{display:none} p{display:block!important}", "shown"),
        ("p:first-child{visibility:hidden}", "unread"),
        ("p:first-child{color:red}", "shown"),
        ("p{display:none} p:first-child{display:block}", "hidden"),
        ("p::before{display:none}", "shown"),
        ("/* p{display:none} */", "shown"),
        ("<!-- p/* a */{display:/* b */none} -->", "hidden"),
        ("@import 'a.css'; @import 'b.css'; p{display:none}", "hidden"),
        ("p{display:none; b{color:red}}", "hidden"),
        ("p{b{color:red} display:none}", "hidden"),
        ("} p{display:none}", "hidden"),
        (".page, p{display:none}", "hidden"),
        ("@media print{p{display:none}}", "shown"),
        ("@media print{b{color:red}} p{display:none}", "hidden"),
        ("@media print{@supports (top:0){p{display:none}}}", "shown"),
        ("@media screen{@media print{p{display:none}}}", "shown"),
        ("@media screen{@supports (top:0){p{display:none}}}", "hidden"),
        ("@media screen, print{p{display:none}}", "hidden"),
        ("@media not print{p{display:none}}", "hidden"),
        ("@media screen and (max-width:600px){p{display:none}}", "shown"),
        ("@counter-style p{display:none}", "shown"),
    ],
)
def test_the_rule_that_wins_on_a_screen_decides(css, expected):
    assert fate(f"<style>{css}</style>{PAGE}") == expected


@pytest.mark.parametrize(
    ("outer", "inner", "expected"),
    [
        ("", "content-visibility: hidden", "hidden"),
        ("", "visibility: collapse", "hidden"),
        ("", "opacity: 0.0", "hidden"),
        ("", "opacity: 0.5", "shown"),
        ("", "text-decoration-line : line-through", "hidden"),
        ("", "text-decoration: underline", "shown"),
        ("", "clip: rect(0, 0, 0, 0)", "hidden"),
        ("", "transform: scale(0)", "hidden"),
        ("", "left: -20px", "shown"),
        ("", "width: 0; overflow: hidden", "hidden"),
        ("", "height: 0px; overflow: clip", "hidden"),
        ("", "max-width: 0; overflow: hidden", "hidden"),
        ("", "max-height: 0; overflow: hidden", "hidden"),
        ("", "height: 0", "shown"),
        ("", "height: 2em; overflow: hidden", "shown"),
        ("", "color: red; /* old; */ display: none", "hidden"),
        ("", "display: none !important; display: block", "hidden"),
        ("", "color: rgba(0, 0, 0, 0)", "hidden"),
        ("", "color: rgb(255, 255, 255)", "hidden"),
        ("visibility: hidden", "visibility: inherit", "hidden"),
        ("font-size: 0", "", "hidden"),
        ("color: white", "color: black", "shown"),
        ("background-color: #000", "color: black", "hidden"),
        ("background: navy", "color: navy", "hidden"),
        ("background: navy", "color: red", "shown"),
        ("background: navy", "background: none; color: navy", "hidden"),
        ("background: navy", "background: transparent; color: navy", "hidden"),
        ("background: navy", "background: white; color: navy", "shown"),
    ],
)
def test_a_style_hides_text_that_leaves_no_mark(outer, inner, expected):
    assert fate(f'<div style="{outer}"><p style="{inner}">0.5</p></div>') == expected


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ('<font color="WHITE">0.5</font>', "hidden"),
        ('<p bgcolor="navy"><font color="white">0.5</font></p>', "shown"),
        ('<math><mn mathcolor="white">0.5</mn></math>', "hidden"),
        ('<svg><text display="none">0.5</text></svg>', "hidden"),
        ('<svg><text color="white">0.5</text></svg>', "shown"),
        ('<style>p{display:none}</style><p style="display:block">0.5</p>', "shown"),
        ('<style>p{display:none!important}</style><p style="display:block">0.5</p>', "hidden"),
        ('<style media="print">p{display:none}</style><p>0.5</p>', "shown"),
        (
            "<head><meta><style>p{display:block}</style><style>p{display:none}</style><meta>"
            "</head><p>0.5</p>",
            "hidden",
        ),
        ("<head><style>p{display:none}</style><meta></head><p>0.5</p>", "hidden"),
        ('<style>[lang=""]{display:none}</style><p lang>0.5</p>', "hidden"),
        ("<noscript><style>p{display:none}</style></noscript><p>0.5</p>", "shown"),
        ("<template><style>p{display:none}</style></template><p>0.5</p>", "shown"),
        ('<style>:not(b){opacity:0}</style><math><mn class="a">0.5</mn></math>', "unread"),
        ('<style>i:last-child{opacity:0}</style><i class="ltx_note_outer">0.5</i>', "shown"),
        ("<style>i:last-child{opacity:0}</style><i>no number</i> 0.5", "shown"),
    ],
)
def test_styles_come_from_attributes_and_from_sheets_that_apply(page, expected):
    assert fate(page) == expected


@pytest.mark.parametrize(
    ("rule", "printed"),
    [
        ('i::before{content:"-"}', "−0.5"),
        ("i:before{content:'\\2212'}", "−0.5"),
        ('i::before{content:"*"}', "0.5"),
        ('i{content:"-"}', "0.5"),
    ],
)
def test_a_minus_that_a_rule_puts_before_a_number_is_printed(rule, printed):
    assert read_html("m.html", f"<style>{rule}</style><i>0.5</i>").text.strip() == printed
