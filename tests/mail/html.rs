use mailkeep::formats::html::to_text;

#[test]
fn html_gives_the_words_that_a_reader_sees() {
    let cases = [
        ("<table><tr><td>Alice</td><td>Smith</td></tr><tr><td>Bo</table>", "Alice\tSmith\nBo\n"),
        ("in<b>vo</b><!-- x -->i<o:p></o:p>ce<br>next", "invoice\nnext\n"),
        ("if 1 < 2 then pay <3", "if 1 < 2 then pay <3\n"),
        ("R&amp;D&nbsp;caf&eacute; &#x27;&#8364;&#150; AT&T &copy 1 &bogus;", "R&D café '€– AT&T © 1 &bogus;\n"),
        ("Ver&shy;trag", "Vertrag\n"),
        ("<STYLE>p{}</style><script>if (a<b) x('</p>')</SCRIPT>seen", "seen\n"),
        ("<p title='a > b' class=\"c\">one\r\n   two</p>", "one two\n"),
        ("<a href=find?q=\">one</a> <b class=\"x\"id=\">\">two", "one two\n"),
        ("<pre>a\n  b</pre>", "a\n  b\n"),
        ("Ada <ada@example.org> wrote", "Ada <ada@example.org> wrote\n"),
        ("before <!-- never closed > after <style> too", "before  after  too\n"),
        ("see<img alt='the chart' src=x>here", "see the chart here\n"),
        (
            "<a HREF='https://example.org/?a=1&amp;b&copy=2'>two</a> words",
            "two words\nhttps://example.org/?a=1&b&copy=2\n",
        ),
    ];
    for (html, text) in cases {
        assert_eq!(to_text(html), text, "{html}");
    }
}
