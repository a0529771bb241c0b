package task

import (
	"context"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/front/agent"
	"github.com/tabrein/tabrein/supervisor/internal/provider"
)

// model runs tasks, and summarises their chat. A *provider.Client is one.
type model interface {
	agent.Model
	Summarise(ctx context.Context, notes string, chat []provider.Remark) (string, error)
}

// summarised counts the turns that the summary covers, which come first.
func (c *chat) summarised() (n int) {
	for n < len(c.ended()) && c.turns[n].Summarised {
		n++
	}
	return n
}

// isLong reports whether the next task would be told too much.
func (c *chat) isLong() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, size := c.prompt()
	return size > maxPromptBytes
}

// compact works on a chat that is loaded. Tasks go on while the model writes. If it fails, the turns are
// compacted without it, and the next summary will cover them.
func (c *chat) compact(ctx context.Context, ready func() (model, error)) (ChatStatus, error) {
	c.mu.Lock()
	earlier, turns, end := c.summary, slices.Clone(c.ended()[c.summarised():]), c.gone+len(c.ended())
	c.mu.Unlock()

	summary, err := summarise(ctx, ready, earlier, turns)
	if ctx.Err() != nil {
		return ChatStatus{}, fault.Errorf(fault.Cancelled, "The call was cancelled.").WithHint("The chat is as it was.")
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	// Meanwhile the chat may have been cleared, or summarised by another call.
	covered := c.turns[:max(0, end-c.gone)]
	current := err == nil && len(covered) > 0 && c.summary == earlier
	for i := range covered {
		covered[i].Compacted, covered[i].Summarised = true, covered[i].Summarised || current
	}
	if current {
		c.summary = summary
	}
	saved := c.save()
	status := c.describe()
	if err != nil {
		status.Note = "The model wrote no summary, so later tasks get only the words and answers of these. " + err.Error()
	}
	return status, saved
}

func summarise(ctx context.Context, ready func() (model, error), earlier string, turns []turn) (string, error) {
	if len(turns) == 0 {
		return earlier, nil
	}
	m, err := ready()
	if err != nil {
		return "", err
	}
	var remarks []provider.Remark
	say := func(from, text string) {
		if text = strings.TrimSpace(text); text != "" {
			remarks = append(remarks, provider.Remark{From: from, Text: text})
		}
	}
	for _, t := range turns {
		for _, e := range t.History {
			if e.Role == provider.RoleAssistant {
				say("assistant", e.Text)
			} else if words := e.PersonsWords(); words != "" {
				say("person", words)
			} else {
				say("browser", e.Text+"\n"+e.Data)
			}
			for _, call := range e.Calls {
				say("assistant", call.Name+" "+call.Arguments)
			}
		}
		say("assistant", t.Outcome)
	}
	return m.Summarise(ctx, earlier, remarks)
}
