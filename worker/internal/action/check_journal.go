package action

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tabrein/tabrein/internal/cut"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/page"
)

// requestsQuoted is how many requests a missed check names.
const requestsQuoted = 3

// scrubbed returns the texts as the debugging tools would show them, so that a check cannot probe for what those hide.
// One that the running call may not read is empty.
func (a *Actor) scrubbed(ctx context.Context, texts []protocol.JournalText) ([]string, error) {
	if len(texts) == 0 {
		return nil, nil
	}
	for i, text := range texts {
		if !a.browser.MayReadFrom(text.From) {
			texts[i].Text = ""
		}
	}
	shown, _, err := protocol.Call(ctx, a.host, protocol.HostScrub, texts)
	return shown, err
}

func (a *Actor) checkRequest(ctx context.Context, tab *page.Tab, c protocol.Check) (finding, error) {
	requests, isWhole := a.browser.Journal.RequestsSince(tab.ID(), a.browser.LastInput)
	texts := make([]protocol.JournalText, len(requests))
	for i, r := range requests {
		texts[i] = protocol.JournalText{From: r.From, Text: r.Method + " " + r.URL}
	}
	lines, err := a.scrubbed(ctx, texts)
	if err != nil {
		return finding{}, err
	}
	var all, named []string
	for i, line := range lines {
		if line == "" {
			continue
		}
		outcome := requests[i].Outcome
		if requests[i].Status != 0 {
			outcome = strconv.Itoa(requests[i].Status)
		}
		told := cut.Chars(line, quotedChars/2) + " " + outcome
		if all = append(all, told); c.Contains != nil && !namesRequest(*c.Contains, line) {
			continue
		}
		if named = append(named, told); c.Value == nil || *c.Value == outcome {
			return finding{holds: true, actual: told, says: "The page sent " + told}, nil
		}
	}
	if c.Not && !isWhole {
		return finding{}, fault.Errorf(fault.CheckFailed, "The page made more requests than are kept.").WithHint("Check sooner after the input.")
	}
	if len(named) > 0 {
		all = named
	}
	if len(all) == 0 {
		return finding{holds: false, actual: "", says: "The page has sent no request since the last input"}, nil
	}
	latest := strings.Join(all[max(0, len(all)-requestsQuoted):], ", ")
	return finding{holds: false, actual: latest, says: "No such request was made since the last input. The latest are: " + latest}, nil
}

// namesRequest also lets "POST /api/tickets" stand for a request to that path of any origin.
func namesRequest(words, line string) bool {
	method, address, _ := strings.Cut(line, " ")
	wantedMethod, part, both := strings.Cut(words, " ")
	return strings.Contains(line, words) || both && strings.EqualFold(wantedMethod, method) && strings.Contains(address, part)
}

func (a *Actor) checkConsole(ctx context.Context, tab *page.Tab, c protocol.Check) (finding, error) {
	var texts []protocol.JournalText
	for _, m := range a.browser.Journal.ErrorsOfPage(tab.ID()) {
		texts = append(texts, protocol.JournalText{From: m.From, Text: m.Text})
	}
	logged, err := a.scrubbed(ctx, texts)
	logged = slices.DeleteFunc(logged, func(text string) bool { return text == "" })
	if err != nil || len(logged) == 0 {
		return finding{holds: false, actual: "", says: "The page has logged no error"}, err
	}
	if i := slices.IndexFunc(logged, func(text string) bool { return c.Contains == nil || strings.Contains(text, *c.Contains) }); i >= 0 {
		text := cut.Chars(logged[i], quotedChars)
		return finding{holds: true, actual: text, says: fmt.Sprintf("The page logged the error %q", text)}, nil
	}
	text := cut.Chars(logged[len(logged)-1], quotedChars)
	return finding{holds: false, actual: text, says: fmt.Sprintf("The page logged no such error. Its latest is %q", text)}, nil
}
