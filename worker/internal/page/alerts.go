package page

import (
	"context"
	"slices"
	"time"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/worker/internal/inject"
)

const (
	// alertNotice starts a notice that is an Alert, and no guard's verdict.
	alertNotice = "alert "
	// maxAlerts bounds the alerts that a tab keeps between two replies.
	maxAlerts = 20
	// alertsWait is how long a document may take to say which of its alerts still show.
	alertsWait = time.Second
)

// Alert is an alert or a toast that a document has shown since the last snapshot.
type Alert struct {
	ID   int    `json:"id"`
	Text string `json:"text"`
	// Supersedes is the ID of the status that it replaced. Neither that nor one which IsProgress is worth an event.
	Supersedes int  `json:"supersedes"`
	IsProgress bool `json:"isProgress"`

	Doc *Document `json:"-"`
	url string    // of the nearest frame that has an origin of its own
	at  time.Time
}

func (d *Document) noteAlert(payload string) {
	a, t := Alert{Doc: d, at: time.Now()}, d.Frame.tab
	if cdp.Unmarshal([]byte(payload), &a) != nil || d.Frame.unreadable() != nil {
		return
	}
	for f := d.Frame; f != nil && !policy.NamesHost(a.url); f = f.parent {
		a.url = f.url
	}
	t.alerts = append(t.alerts[max(0, len(t.alerts)+1-maxAlerts):], a)
}

// AlertsSince returns the alerts that have appeared since then and may be read, whether or not they still show.
func (t *Tab) AlertsSince(since time.Time) []Alert {
	return locked(t.browser, func() []Alert {
		return slices.DeleteFunc(slices.Clone(t.alerts), func(a Alert) bool { return a.at.Before(since) || !t.browser.mayOpen(a.url) })
	})
}

// ReportAlerts tells of the alerts that came and went. Those that still show are forgotten if the reply has shown the page.
func (t *Tab) ReportAlerts(ctx context.Context, pageShown bool) {
	now := time.Now()
	alerts := t.AlertsSince(time.Time{})
	if len(alerts) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, alertsWait)
	defer cancel()
	onShow := map[*Document][]int{}
	for _, a := range alerts {
		if _, asked := onShow[a.Doc]; asked || !a.Doc.IsCurrent() {
			continue
		}
		var err error
		if onShow[a.Doc], err = Call(ctx, a.Doc, inject.AlertsOnShow(pageShown)); err != nil && a.Doc.IsCurrent() {
			return // The next reply may learn more.
		}
	}
	shows := func(a Alert) bool { return slices.Contains(onShow[a.Doc], a.ID) }
	t.browser.update(func() {
		t.alerts = slices.DeleteFunc(t.alerts, func(a Alert) bool { return a.at.Before(now) && (pageShown || !shows(a)) })
		for _, a := range alerts {
			outdone := slices.ContainsFunc(alerts, func(b Alert) bool {
				return b.Doc == a.Doc && b.Supersedes == a.ID || shows(b) && b.Text == a.Text
			})
			origin, _ := policy.OriginOf(a.url)
			if !shows(a) && !outdone && !a.IsProgress {
				t.browser.addCaveat(protocol.Event{Kind: protocol.EventTransient, Origin: origin.String(), Text: a.Text})
			}
		}
	})
}
