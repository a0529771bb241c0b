package rename

import (
	"strings"
	"testing"

	"github.com/tabrein/tabrein/internal/protocol"
)

func TestOnlyANameThatSaysTheSameIsTaken(t *testing.T) {
	for _, c := range []struct {
		purpose string
		taken   bool
		pairs   string
	}{
		{protocol.ForCommand, true, `Save>Save changes, Save>Apply, Submit>Send, Sign in>Log in, Add to cart>Add to basket, Save>Save profile,
			Refund>Refund order, Send message>Send, Checkout>Proceed to checkout, New user>Add member, Place order>Buy now, Next>Continue,
			Calculate>Calculate total, Search>Find products`},
		{protocol.ForCommand, false, `Save>Delete, Save>Obliterate, Save>Don't save, Save>Save and delete, Save>Save as, Save>Save draft,
			Save>Saved, Save>Cancel, Approve>Reject, Follow>Unfollow, Follow>Following, Sign in>Sign out, Sign in>Sign up, Enable>Disable,
			Move up>Move down, Zoom in>Zoom out, Lock>Unlock, Mark read>Mark unread, Delete>Remove, Refund>Refund all, Edit Ann>Edit Bob,
			Account>Nuke account, Order>Cancel order, Pay>Pay 500, Speichern>Löschen, 保存>削除, Next>Back, Import>Export, Accept>Accept none,
			Euros to dollars>Dollars to euros, Save nothing>Save, Publish>Share, Save>Send, Keep>Confirm, Checkout>Pay, OK>No`},
		{protocol.ForEntry, true, `Email>E-mail address, Name>Full name, Surname>Last name, Password>Your password, Zip>Postal code,
			Username>Username or email`},
		{protocol.ForEntry, false, `First name>Last name, From>To, Start date>End date, Line 1>Line 2, Min price>Max price, City>Phone`},
		{protocol.ForChoice, true, `Newsletter>Weekly newsletter, I agree>I agree to the terms`},
		{protocol.ForChoice, false, `Newsletter>No newsletter, History>Shred history, Yes>No,
			Public>Private, Subscribe>Unsubscribe, Remember me>Forget me`},
		{protocol.ForPage, true, `Settings>Preferences, Orders>View orders, Orders>My orders`},
		{protocol.ForPage, false, `Account>Delete account, Account>Close account, Orders>Invoices, Order>Refund order`},
	} {
		for pair := range strings.SplitSeq(c.pairs, ",") {
			was, now, _ := strings.Cut(strings.TrimSpace(pair), ">")
			verdict := Judge(Step{ShowsValue: true}, []protocol.StandIn{{Was: was, Name: now, Target: now, For: c.purpose}})
			if (verdict == Verdict{Target: now}) != c.taken {
				t.Errorf("%s %q as %q: %+v", c.purpose, was, now, verdict)
			}
		}
	}
}

func TestACommandInAnotherLanguageGainsNoWords(t *testing.T) {
	c := protocol.StandIn{Was: "Konto", Name: "Konto auflösen", Target: "Konto auflösen", For: protocol.ForCommand, Language: "de"}
	if verdict := Judge(Step{}, []protocol.StandIn{c}); verdict.Doubt == "" {
		t.Errorf("%+v", verdict)
	}
}

func TestOfSeveralOnlyTheOneThatSaysItAllIsTaken(t *testing.T) {
	among := func(was string, names ...string) Verdict {
		var all []protocol.StandIn
		for _, name := range names {
			all = append(all, protocol.StandIn{Was: was, Name: name, Target: name, For: protocol.ForCommand})
		}
		return Judge(Step{}, all)
	}
	if got := among("Add issue", "Create…", "New Issue", "Close"); got != (Verdict{Target: "New Issue"}) {
		t.Errorf("%+v", got)
	}
	if got := among("Save", "Apply", "Save search"); got.Target != "" {
		t.Errorf("%+v", got)
	}
}
