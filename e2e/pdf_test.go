package e2e

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/ledongthuc/pdf"
)

// readPDF gives a PDF's title, and each page's size, text and link addresses.
func readPDF(t *testing.T, data []byte) reply {
	t.Helper()
	doc, err := pdf.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	fmt.Fprintln(&out, "Title:", doc.Trailer().Key("Info").Key("Title").Text())
	for n := 1; n <= doc.NumPage(); n++ {
		page := doc.Page(n)
		size, links := page.V.Key("MediaBox"), page.V.Key("Annots")
		text, err := page.GetPlainText(nil)
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprintf(&out, "%.0f x %.0f\n%s\n", size.Index(2).Float64(), size.Index(3).Float64(), strings.ReplaceAll(text, "\n", ""))
		for i := range links.Len() {
			fmt.Fprintln(&out, links.Index(i).Key("A").Key("URI").Text())
		}
	}
	return reply{t: t, text: out.String()}
}

// printed reads the page's PDF.
func (c *client) printed() reply {
	c.t.Helper()
	data := c.must("tab_pdf", nil).savedFile()
	return readPDF(c.t, data)
}

func TestPDFHasThePagesTextOnTheChosenPaper(t *testing.T) {
	s, c := newSite(t), start(t)
	c.open(s.page(`<title>Invoice 7</title><h1>Amount due</h1><iframe src="` + s.page(`Framed words`) + `"></iframe>`))

	c.printed().has("Amount due", "Framed words", "Invoice 7", "596 x 842")

	r := c.must("tab_pdf", obj{"format": "letter", "landscape": true})
	data := r.savedFile()
	r.has(strconv.Itoa(len(data))+" bytes", fmt.Sprintf("%x", sha256.Sum256(data)))
	readPDF(t, data).has("792 x 612")
}

func TestPDFHasACrossSiteFrameOrSaysThatItLacksIt(t *testing.T) {
	s, c := newSite(t), start(t)
	c.open(s.page(`Own words <iframe src="` + s.crossSitePage(`Framed words`) + `"></iframe>`))

	said := strings.Contains(c.must("tab_pdf", nil).text, "cross-site frames left blank")

	if has := strings.Contains(c.printed().text, "Framed words"); has == said {
		t.Errorf("the PDF has the frame: %v; the reply says that it is blank: %v", has, said)
	}
}

func TestPDFOfAPageThatHangsInPrintingTimesOut(t *testing.T) {
	t.Parallel()
	s, c, _ := show(t, `<script>onbeforeprint = () => { const r = new XMLHttpRequest(); r.open('GET', '/hang', false); r.send(); }</script>`, impatient)
	s.mux.HandleFunc("/hang", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })

	c.call("tab_pdf", nil).fails("PDF_TIMEOUT")

	c.must("tab_navigate", obj{"url": s.page("Recovered")}).has("Recovered")
}
