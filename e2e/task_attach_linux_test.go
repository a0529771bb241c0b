//go:build fullbrowser

package e2e

import (
	"testing"

	"github.com/tabrein/tabrein/internal/standin"
)

func TestTaskTakesTheUsersTabOnlyIfAsked(t *testing.T) {
	t.Parallel()
	inbox, me := whoAmI(newSite(t))
	b := startTheirs(t, "chromium", inbox, newDesktop(t), "HOME="+t.TempDir())
	b.loaded("Inbox")
	theirInbox := b.tab(inbox)
	d := newDelegate(t, "--cdp-url", "http://"+b.address)
	look := func(args obj) reply {
		d.must("task_start", with(args, "task", "Look."))
		told := d.turn(standin.Use("finish", obj{"success": false, "answer": "seen"}))
		d.until("error")
		return told
	}

	look(obj{"url": me}).has("cookie: (user=ada)")
	if b.wasTouched(theirInbox.TargetID) {
		t.Error("a background task touched the user's tab")
	}
	look(obj{"background": false}).has("Archive")
	look(obj{"background": false}).has("Archive")
}
