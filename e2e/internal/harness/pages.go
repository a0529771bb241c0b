package harness

import (
	"fmt"
	"io"
	"net/http"
	"strings"
)

// SavingField saves on change, a moment later and without holding up the page.
const SavingField = `<input aria-label=Note onchange="setTimeout(() => fetch('/saw', {method: 'POST', body: value}), 100)">`

// EndlessDownload serves /file, which ends once release is closed.
func EndlessDownload(s *Site) (release chan struct{}) {
	release = make(chan struct{})
	s.Mux.HandleFunc("/file", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Disposition", "attachment; filename=data.bin")
		fmt.Fprintf(w, "%5000s", "")
		_ = http.NewResponseController(w).Flush()
		select {
		case <-release:
			_, _ = io.WriteString(w, "end")
		case <-r.Context().Done():
		}
	})
	return release
}

// ReportValues adds a button that tells the server each field's value.
const ReportValues = `<button
	onclick="saw([...document.querySelectorAll('input,textarea,select')].map(f => f.value).join('|'))">Report</button>`

const CommandMenu = `<button aria-haspopup=menu aria-controls=m onclick="m.hidden = false">Actions</button>
	<ul id=m role=menu hidden><li role=menuitem onclick="saw('deleted'); m.hidden = true">Delete account</ul>`

func OrdersTable(rows int) string {
	var html strings.Builder
	html.WriteString("<h1>Orders</h1><table><tr><th>Order<th>Customer<th>Action")
	for i := range rows {
		fmt.Fprintf(&html, `<tr><td>ORD-%d<td>Customer %d<td><button onclick="saw('refund %d')">Refund</button>`, i, i%53, i)
	}
	return html.String() + "</table>"
}
