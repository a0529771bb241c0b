package attach_test

import (
	"slices"
	"strings"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
)

func openTab(b *UserBrowser, url string) UserTab {
	b.T.Helper()
	b.Send("", "Target.createTarget", Obj{"url": url, "background": true}, nil)
	return b.Tab(url)
}

// wantTabs waits until the browser has exactly the tabs at these addresses.
func wantTabs(b *UserBrowser, urls ...string) {
	b.T.Helper()
	slices.Sort(urls)
	Eventually(b.T, "the tabs are "+strings.Join(urls, " "), func() bool {
		var has []string
		for _, tab := range b.Targets("page") {
			has = append(has, tab.URL)
		}
		slices.Sort(has)
		return slices.Equal(has, urls)
	})
}

// inTab attaches to a tab while use runs.
func inTab(b *UserBrowser, id string, use func(session string)) {
	b.T.Helper()
	var attached struct{ SessionID string }
	b.Send("", "Target.attachToTarget", Obj{"targetId": id, "flatten": true}, &attached)
	use(attached.SessionID)
	b.Send("", "Target.detachFromTarget", Obj{"sessionId": attached.SessionID}, nil)
}

func evaluate(b *UserBrowser, id, expression string) string {
	b.T.Helper()
	var got struct{ Result struct{ Value string } }
	inTab(b, id, func(session string) { b.Send(session, "Runtime.evaluate", Obj{"expression": expression}, &got) })
	return got.Result.Value
}

func hasBadge(b *UserBrowser, id string) bool {
	return evaluate(b, id, `getComputedStyle(document.documentElement, '::after').content`) == `"Tabrein"`
}
