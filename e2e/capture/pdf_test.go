package capture_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/ledongthuc/pdf"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

// readPDF gives a PDF's title, and each page's size, text and link addresses.
func readPDF(t *testing.T, data []byte) Reply {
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
	return Reply{T: t, Text: out.String()}
}

// printed reads the page's PDF.
func printed(c *Client) Reply {
	c.T.Helper()
	data := savedFile(c.Must("tab_pdf", nil))
	return readPDF(c.T, data)
}

func TestPDFHasThePagesTextOnTheChosenPaper(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	c.Open(s.Page(`<title>Invoice 7</title><h1>Amount due</h1><iframe src="` + s.Page(`Framed words`) + `"></iframe>`))

	printed(c).Has("Amount due", "Framed words", "Invoice 7", "596 x 842")

	r := c.Must("tab_pdf", Obj{"format": "letter", "landscape": true})
	data := savedFile(r)
	r.Has(strconv.Itoa(len(data))+" bytes", fmt.Sprintf("%x", sha256.Sum256(data)))
	readPDF(t, data).Has("792 x 612")
}

func TestPDFHasACrossSiteFrameOrSaysThatItLacksIt(t *testing.T) {
	t.Parallel()
	s, c := NewSite(t), Start(t)
	c.Open(s.Page(`Own words <iframe src="` + s.CrossSitePage(`Framed words`) + `"></iframe>`))

	said := strings.Contains(c.Must("tab_pdf", nil).Text, "cross-site frames left blank")

	if has := strings.Contains(printed(c).Text, "Framed words"); has == said {
		t.Errorf("the PDF has the frame: %v; the reply says that it is blank: %v", has, said)
	}
}

func TestPDFOfAPageThatHangsInPrintingTimesOut(t *testing.T) {
	t.Parallel()
	s, c, _ := Show(t,
		`<script>onbeforeprint = () => { const r = new XMLHttpRequest(); r.open('GET', '/hang', false); r.send(); }</script>`, Impatient)
	s.Mux.HandleFunc("/hang", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })

	c.Call("tab_pdf", nil).Fails("PDF_TIMEOUT")

	c.Must("tab_navigate", Obj{"url": s.Page("Recovered")}).Has("Recovered")
}
