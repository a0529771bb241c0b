//go:build fullbrowser

package runs_test

import (
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
	"github.com/tabrein/tabrein/internal/standin"
)

func TestTaskTakesTheUsersTabOnlyIfAsked(t *testing.T) {
	t.Parallel()
	inbox, me := WhoAmI(NewSite(t))
	b := StartUserBrowser(t, "chromium", inbox, NewDesktop(t), "HOME="+t.TempDir())
	b.Loaded("Inbox")
	theirInbox := b.Tab(inbox)
	d := newDelegate(t, "--cdp-url", "http://"+b.Address)
	look := func(args Obj) Reply {
		d.Must("task_start", With(args, "task", "Look."))
		told := d.turn(standin.Use("finish", Obj{"success": false, "answer": "seen"}))
		d.until("error")
		return told
	}

	look(Obj{"url": me}).Has("cookie: (user=ada)")
	if b.WasTouched(theirInbox.TargetID) {
		t.Error("a background task touched the user's tab")
	}
	look(Obj{"background": false}).Has("Archive")
	look(Obj{"background": false}).Has("Archive")
}
