package task

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/catalog"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/front/agent"
	"github.com/tabrein/tabrein/supervisor/internal/guard/redact"
	"github.com/tabrein/tabrein/supervisor/internal/guard/release"
	"github.com/tabrein/tabrein/supervisor/internal/provider"
	"github.com/tabrein/tabrein/supervisor/internal/tools"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// blank is the reply of a browser that only opens. These tests are about the queue; e2e has the real one.
type blank struct {
	Tabs []protocol.Tab `json:"tabs"`
}

func (blank) Render(*tools.Writer) {}

func openBlank(tools.Host, []byte) (tools.Job, error) {
	return tools.Job{Run: func(context.Context) (tools.Result, error) { return blank{[]protocol.Tab{{ID: "t1"}}}, nil }}, nil
}

// asker asks about the task "Ask.", and gives any other up with all that it was told as its answer.
type asker struct{}

func (asker) Complete(_ context.Context, r provider.Request) (provider.Response, error) {
	var told strings.Builder
	for _, m := range r.Messages {
		told.WriteString(m.Text)
	}
	call := provider.Call{Name: "finish", Arguments: fmt.Sprintf(`{"success":false,"answer":%q}`, told.String())}
	if r.Messages[len(r.Messages)-2].Text == "Ask." {
		call = provider.Call{Name: "ask_user", Arguments: `{"question":"Which?"}`}
	}
	return provider.Response{Message: provider.Message{Role: provider.RoleAssistant, Calls: []provider.Call{call}}}, nil
}

// Summarise takes a minute, and keeps the person's words and the start of each page. It fails on the task "Fail.".
func (asker) Summarise(_ context.Context, notes string, chat []provider.Remark) (string, error) {
	time.Sleep(time.Minute) // on the bubble's clock
	for _, remark := range chat {
		if remark.Text == "Fail." {
			return "", errors.New("no luck")
		}
		if remark.From != "assistant" {
			notes += "[" + agent.Line(remark.Text, 40) + "]"
		}
	}
	return notes, nil
}

func open(t *testing.T, dir, client string) *Queue {
	settings, err := config.Load(config.Flags{StateDir: t.TempDir()})
	c, failure := catalog.New(settings, "", nil)
	if err = errors.Join(err, failure); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	q := newQueue(c.With([]tools.Definition{{Spec: tools.Open.Spec, Admit: openBlank}}),
		func() (model, error) { return asker{}, nil })
	q.chat.dir = dir
	q.SetClient(client)
	t.Cleanup(q.Close)
	return q
}

// settle starts a task, and lets it get as far as it can.
func settle(t *testing.T, q *Queue, task string) string {
	t.Helper()
	started, err := q.Start(Request{Task: task})
	if err != nil {
		t.Fatal(err)
	}
	synctest.Wait()
	return started.ID
}

func status(t *testing.T, q *Queue, id string) Status {
	t.Helper()
	synctest.Wait()
	got, err := q.Status(t.Context(), id, time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func TestAReplyAnswersOnlyAQuestionThatWasShownAndWaitingIsFree(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := open(t, t.TempDir(), "")
		id := settle(t, q, "Ask.")
		if got, _ := q.Reply(t.Context(), id, "too early"); got.State != Question || got.Question != "Which?" {
			t.Fatalf("%+v", got)
		}
		time.Sleep(2 * agent.DefaultTime) // on the bubble's clock
		_, _ = q.Reply(t.Context(), id, "the blue one")
		if got := status(t, q, id); !strings.Contains(got.Answer, "the blue one") || strings.Contains(got.Answer, "too early") {
			t.Errorf("%+v", got)
		}
	})
}

func TestChatBelongsToItsClientAcrossRestarts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		for _, client := range []string{"a", ""} {
			first := open(t, dir, client)
			settle(t, first, "Remember me.")
			first.Close()
		}
		for client, want := range map[string]bool{"a": true, "b": false, "": false} {
			q := open(t, dir, client)
			if got := status(t, q, settle(t, q, "Who?")); strings.Contains(got.Answer, "Remember me.") != want {
				t.Errorf("client %q was told %q", client, got.Answer)
			}
		}
	})
}

func TestStoredChats(t *testing.T) {
	sample, err := os.ReadFile("testdata/chat-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	for content, refusal := range map[string]string{string(sample): "", `{"version":2,"tasks":7}`: "Update Tabrein", `{"vers`: "damaged"} {
		synctest.Test(t, func(t *testing.T) {
			dir := t.TempDir()
			first := open(t, dir, "a")
			chat, err := first.NewChat()
			if first.Close(); errors.Join(err, os.WriteFile(chat.Path, []byte(content), 0o600)) != nil {
				t.Fatal("no chat to replace:", err)
			}
			q := open(t, dir, "a")
			if refusal == "" {
				told := status(t, q, settle(t, q, "Go on.")).Answer
				if !strings.Contains(told, "Write to Ada.That task is done. Sent.") || !strings.Contains(told, "second page") ||
					strings.Contains(told, "first page") {
					t.Error(told)
				}
				return
			}
			_, err = q.Start(Request{Task: "Go on."})
			if kept, _ := os.ReadFile(chat.Path); err == nil || !strings.Contains(err.Error(), refusal) || string(kept) != content {
				t.Errorf("%v; the file has %s", err, kept)
			}
			if _, err := q.NewChat(); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestQueueIsBoundedAndCloseEndsIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := open(t, t.TempDir(), "")
		for range maxEnded + 1 {
			settle(t, q, "Short.")
			_, _ = q.NewChat()
		}
		last := ""
		for range maxWaiting {
			last = settle(t, q, "Ask.")
		}
		_, full := q.Start(Request{Task: "One more."})
		_, forgotten := q.Status(t.Context(), "task1", 0)
		if !fault.HasCode(full, fault.LimitExceeded) || !fault.HasCode(forgotten, fault.NotFound) || status(t, q, last).State != Queued {
			t.Errorf("%v\n%v", full, forgotten)
		}
		q.Close()
		if got := status(t, q, last); got.State != Error || got.Reason.Code != fault.Cancelled {
			t.Errorf("%+v", got)
		}
	})
}

func TestLongChatIsCompactedAndCut(t *testing.T) {
	c := chat{filter: release.For(redact.New())}
	for range 3 {
		c.begin("Read.")
		run := &agent.State{History: agent.History{{Message: provider.Message{Text: strings.Repeat("x", maxTranscriptBytes*2/5)}}}}
		if err := c.end(run, agent.Result{}); err != nil {
			t.Fatal(err)
		}
	}
	if c.begin("Again."); len(c.turns) != 3 || c.describe().PromptBytes > maxPromptBytes {
		t.Errorf("%+v", c.describe())
	}
}

// withSample opens the released chat, whose first task was compacted without a summary.
func withSample(t *testing.T, dir string) *Queue {
	q := open(t, dir, "a")
	sample, err := os.ReadFile("testdata/chat-v1.json")
	if err = errors.Join(err, os.WriteFile(q.chat.file(1), sample, 0o600)); err != nil {
		t.Fatal(err)
	}
	return q
}

func TestASummaryCoversEachTaskOnceAndOutlastsARestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		q := withSample(t, dir)
		go func() { _, _ = q.Compact(t.Context()) }()
		synctest.Wait()
		settle(t, q, "Meanwhile.")
		time.Sleep(2 * time.Minute)
		chat, err := q.Compact(t.Context())
		const want = "[Write to Ada.][first page][And to Grace.]" +
			"[The browser now shows: second page][Meanwhile.][The browser now shows:][Finished.]"
		if kept, _ := os.ReadFile(chat.Path); err != nil || chat.Summary != want || !strings.Contains(string(kept), `"data":"first page"`) {
			t.Fatalf("%+v, %v\n%s", chat, err, kept)
		}
		q.Close()
		q = open(t, dir, "a")
		told := status(t, q, settle(t, q, "Go on.")).Answer
		if !strings.Contains(told, want+"Go on.") || strings.Contains(told, "\nsecond page") {
			t.Error(told)
		}
	})
}

func TestAFailedOrLateSummaryHarmsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := withSample(t, t.TempDir())
		go func() { _, _ = q.Compact(t.Context()) }()
		synctest.Wait()
		_, _ = q.NewChat()
		settle(t, q, "Fail.")
		time.Sleep(2 * time.Minute)
		chat, err := q.Compact(t.Context())
		if err != nil || chat.Summary != "" || chat.Tasks != 1 || !strings.Contains(chat.Note, "no luck") || q.chat.turns[0].Summarised {
			t.Errorf("%+v, %v", chat, err)
		}
	})
}

func TestALongChatIsSummarisedUnasked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := open(t, t.TempDir(), "")
		settle(t, q, strings.Repeat("long ", agent.MaxTextBytes/5))
		id := settle(t, q, "Go on.")
		time.Sleep(2 * time.Minute)
		if told := status(t, q, id).Answer; !strings.Contains(told, "[long long") || len(told) > maxPromptBytes {
			t.Errorf("%.2000s", told)
		}
	})
}
