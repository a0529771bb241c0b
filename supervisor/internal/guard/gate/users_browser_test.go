package gate

import (
	"regexp"
	"slices"
	"testing"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/supervisor/internal/browser"
)

func TestUsersTabIsLentOnlyByGrantAndNeverClosed(t *testing.T) {
	t.Parallel()
	g, _ := launchAs(t, Attached)
	top, inner, user := serve(t), crossSite(t), direct(t, g)
	visit := func(t *testing.T) (id string, attach object) {
		id = direct(t, g).call("", "Target.createTarget", object{"url": "about:blank"})["targetId"].(string)
		return id, object{"targetId": id, "flatten": true}
	}
	enter := func(t *testing.T) *client { return connectTo(t, g.OpenDefault(&Route{}), only(top.URL, inner.URL)) }
	isFree := func(t *testing.T, c *client, id string) bool {
		return slices.ContainsFunc(must(c.port.UserTabs(deadline(t))), func(tab UserTab) bool { return tab.Target == id })
	}
	first, _ := visit(t)
	another := object{"targetId": first, "flatten": true}

	t.Run("lending", func(t *testing.T) {
		c, rival := enter(t), enter(t)
		id, attach := visit(t)
		c.wantRefused("", "Target.attachToTarget", attach)
		c.wantRefused("", "Target.closeTarget", object{"targetId": id})
		c.port.SetGrant(Grant{Tab: id})
		c.wantRefused("", "Target.attachToTarget", another)
		c.wantRefused("", "Target.attachToTarget", object{"targetId": id})
		c.call("", "Target.attachToTarget", attach)
		lent := c.attached(id)
		rival.port.SetGrant(Grant{Tab: id})
		rival.wantRefused("", "Target.attachToTarget", attach)
		if isFree(t, rival, id) {
			t.Error("a lent tab is offered to another session")
		}

		c.call(lent.session, "Page.navigate", object{"url": top.page(`<iframe src="` + inner.page("") + `"></iframe>`)})
		c.wantRefused("", "Target.closeTarget", object{"targetId": c.attached(`"type":"iframe"`).id})
		c.call("", "Target.closeTarget", object{"targetId": id})
		c.await("Target.detachedFromTarget", id)
		if !isFree(t, rival, id) {
			t.Error("the tab was not given back")
		}
	})

	t.Run("a failed attach leaves no claim", func(t *testing.T) {
		c := enter(t)
		c.port.SetGrant(Grant{Tab: "closed"})
		_, err := c.try("", "Target.attachToTarget", object{"targetId": "closed", "flatten": true})
		g.mu.Lock()
		defer g.mu.Unlock()
		if _, claimed := g.tabOwners["closed"]; claimed || err == nil {
			t.Errorf("claimed: %t, after %v", claimed, err)
		}
	})

	t.Run("a tab that arrives as its port ends is let go", func(t *testing.T) {
		p := g.OpenDefault(&Route{})
		defer p.Close()
		id, attach := visit(t)
		g.mu.Lock()
		g.tabOwners[id] = tabOwner{worker: p, isUsers: true}
		g.mu.Unlock()
		p.end(ErrHungUp)
		session := direct(t, g).call("", "Target.attachToTarget", attach)["sessionId"].(string)
		if _, err := direct(t, g).try("", "Target.detachFromTarget", object{"sessionId": session}); err == nil {
			t.Error("the gate kept the tab")
		}
	})

	if info := user.call("", "Target.getTargetInfo", object{"targetId": first})["targetInfo"].(object); info["attached"] != false {
		t.Errorf("a tab that was never lent: %v", info)
	}
}

// earlierBrowser lists no contexts, as for a private window, and like Chromium 144 does not name the default one.
type earlierBrowser struct{ cdp.Transport }

func (b earlierBrowser) Read() ([]byte, error) {
	message, err := b.Transport.Read()
	contexts := regexp.MustCompile(`\{"browserContextIds":[^}]*\}`)
	return contexts.ReplaceAllLiteral(message, []byte(`{"browserContextIds":[]}`)), err
}

func TestPrivateWindowIsNotOfferedByABrowserThatNamesNoDefaultContext(t *testing.T) {
	t.Parallel()
	process := must(browser.Start(t.Context(), browser.Options{Headless: true}, browser.Places{Scratch: t.TempDir()}))
	defer process.Close()
	g := New(earlierBrowser{process.Transport}, Attached)
	defer g.Close()
	user := direct(t, g)
	usual := user.call("", "Target.createTarget", object{"url": "about:blank"})["targetId"]
	private := user.call("", "Target.createBrowserContext", nil)["browserContextId"]
	user.call("", "Target.createTarget", object{"url": "about:blank", "browserContextId": private})

	c := connectTo(t, g.OpenDefault(&Route{}), everywhere())
	if tabs := must(c.port.UserTabs(deadline(t))); len(tabs) > 0 {
		t.Errorf("with nothing to tell the default context by: %v", tabs)
	}
	c.attached(c.call("", "Target.createTarget", object{"url": "about:blank"})["targetId"].(string))
	if tabs := must(c.port.UserTabs(deadline(t))); len(tabs) != 1 || tabs[0].Target != usual {
		t.Errorf("got %v, want only %s", tabs, usual)
	}
}
