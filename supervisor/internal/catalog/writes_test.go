package catalog

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/guard/writes"
)

func TestACallerCanHoldChosenWrites(t *testing.T) {
	r := newRig(t)
	r.show(t, `<p id=out></p>
		<script>const send = method => fetch('/saw', {method, body: method}).then(() => out.append(method + ' done'))</script>
		<button onclick="send('DELETE')">Remove</button><button onclick="send('PUT')">Save</button>`)
	call := func(name, args string, approve writes.Approver) (string, *fault.Error) {
		onlyDeletes := func(w writes.Write) bool { return w.Method == http.MethodDelete }
		reply := r.Admit(name, []byte(args)).Run(t.Context(), Options{Text: true, HoldWrite: onlyDeletes, ApproveWrite: approve})
		return reply.Text.String(), reply.Err
	}
	const both = `{"timeout_ms":4000,"actions":[{"type":"click","target":"Remove"},{"type":"click","target":"Save"}]}`
	wantSeen := func(want ...string) {
		if t.Helper(); !slices.Equal(r.saw(), want) {
			t.Fatalf("the server saw %q, want %q", r.saw(), want)
		}
	}

	text, err := call("tab_act", both, func(context.Context, writes.Write) (writes.Verdict, error) {
		return writes.Once, fault.Errorf(fault.PolicyDenied, "Not now.")
	})
	if wantSeen(); !fault.HasCode(err, fault.PolicyDenied) {
		t.Fatalf("an approver's error gave %s", text)
	}

	// The person takes longer than the batch may, and answers elsewhere.
	held, _ := r.Writes("main")
	text, err = call("tab_act", both, func(ctx context.Context, w writes.Write) (writes.Verdict, error) {
		time.AfterFunc(4100*time.Millisecond, func() { _ = held.Answer(w.ID, writes.Once) })
		<-ctx.Done()
		return writes.Undecided, ctx.Err()
	})
	if wantSeen("DELETE", "PUT"); err != nil {
		t.Fatal(text)
	}

	if text, err = call("tab_act", both, nil); !fault.HasCode(err, fault.WriteHeld) {
		t.Fatalf("without an approver: %s", text)
	}
	wantSeen("DELETE", "PUT")
	go func() { _ = held.Answer(held.Held(t.Context())[0].ID, writes.Once) }()
	if text, _ = call("tab_writes", `{"timeout_ms":60000}`, nil); !strings.Contains(text, "PUT doneDELETE done") {
		t.Errorf("tab_writes gave %s", text)
	}
	wantSeen("DELETE", "PUT", "DELETE")
}
