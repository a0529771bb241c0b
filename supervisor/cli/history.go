package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tabrein/tabrein/artifacts"
	"github.com/tabrein/tabrein/internal/clip"
	"github.com/tabrein/tabrein/internal/printable"
	"github.com/tabrein/tabrein/internal/userfile"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/front/task"
	"github.com/tabrein/tabrein/supervisor/internal/history"
	"github.com/tabrein/tabrein/supervisor/internal/report"
)

const (
	defaultListedSessions = 30
	// maxListedChars bounds a goal or a task in a list.
	maxListedChars = 70
	minuteLayout   = "2006-01-02 15:04"
)

type historyOptions struct {
	limit  int
	html   string
	asJSON bool
}

// pastWork is what the command shows.
type pastWork struct {
	OK       bool              `json:"ok"`
	Sessions []history.Session `json:"sessions"`
	Chats    []history.Chat    `json:"chats"`
	// More says that the limit left out older sessions.
	More bool   `json:"more,omitempty"`
	HTML string `json:"html,omitempty"`
}

func historyCommand() *cobra.Command {
	var o historyOptions
	cmd := &cobra.Command{
		Use:   "history [SESSION]",
		Short: "List past sessions and chats, or show one",
		Long: `List past and running sessions, and the chats of tasks, or show what one did. SESSION is an id
from the list, or a session's name for the latest of that name.`,
		Example: "  tabrein history\n  tabrein history main\n  tabrein history --html history.html",
		Args:    cobra.MaximumNArgs(1),
	}
	cmd.Flags().IntVar(&o.limit, "limit", defaultListedSessions, "list the latest `N` sessions; 0 lists all")
	cmd.Flags().StringVar(&o.html, "html", "", "write them with their steps to `PATH`, as one page")
	cmd.Flags().BoolVar(&o.asJSON, "json", false, "print JSON")
	return withSettings(cmd, func(settings config.Settings, args []string) error { return o.run(cmd, settings, args) })
}

func (o *historyOptions) run(cmd *cobra.Command, settings config.Settings, args []string) error {
	if o.limit < 0 {
		return invalid("--limit is negative.").WithHint("Give a number of sessions, or 0 for all.")
	}
	var folders []artifacts.Session
	store, err := artifacts.OpenSessions(settings.StateDir, settings.MaxDownloadBytes)
	if err == nil {
		folders, err = store.Sessions()
	}
	if err != nil {
		return invalid("The state folder cannot be used: %v.", err).WithHint("Give another with --state-dir.")
	}
	past := pastWork{OK: true, Sessions: []history.Session{}, Chats: []history.Chat{}}
	chats, problems := task.StoredChats(settings.StateDir)
	if len(args) == 0 {
		past.Chats, problems = append(past.Chats, chats...), append(problems, o.list(&past, folders)...)
		for _, problem := range problems {
			warn(cmd, printable.Strip(problem.Error()))
		}
	} else if err := past.pick(args[0], folders, chats); err != nil {
		return err
	}
	if cmd.Flags().Changed("html") {
		page := func(w io.Writer) error { return history.WriteHTML(w, past.Sessions, past.Chats) }
		if err := userfile.StreamPrivate(o.html, page); err != nil {
			return invalid("--html: %v.", err)
		}
		past.HTML = o.html
	}
	if len(args) == 0 {
		past.dropSteps()
	}
	switch out := cmd.OutOrStdout(); {
	case o.asJSON:
		return printJSON(out, past, "")
	case past.HTML != "":
		return say(cmd, "Wrote %s and %s to %s.", counted(len(past.Sessions), "session"), counted(len(past.Chats), "chat"), past.HTML)
	case len(args) == 0:
		past.showList(out)
	case len(past.Chats) > 0:
		showChat(out, past.Chats[0])
	default:
		showSession(out, past.Sessions[0])
	}
	return nil
}

func (o *historyOptions) list(past *pastWork, folders []artifacts.Session) (problems []error) {
	for s, err := range history.Stored(folders) {
		if err != nil {
			problems = append(problems, err)
			continue
		}
		if past.More = o.limit > 0 && len(past.Sessions) == o.limit; past.More {
			break
		}
		if o.html == "" {
			s.Steps = nil
		}
		past.Sessions = append(past.Sessions, s)
	}
	return problems
}

func (p *pastWork) pick(word string, folders []artifacts.Session, chats []history.Chat) error {
	if i := slices.IndexFunc(chats, func(c history.Chat) bool { return strings.EqualFold(c.ID, word) }); i >= 0 {
		p.Chats = chats[i : i+1]
		return nil
	}
	s, err := history.Find(folders, word)
	if errors.Is(err, fs.ErrNotExist) {
		return invalid("No session or chat that is kept has the id or name %.80q.", word).
			WithHint("`tabrein history` lists them. A session's history is kept for 7 days.")
	}
	p.Sessions = []history.Session{s}
	return err
}

func (p *pastWork) dropSteps() {
	for i := range p.Sessions {
		p.Sessions[i].Steps = nil
	}
	for i := range p.Chats {
		p.Chats[i].Tasks = nil
	}
}

// oneLine keeps stored text from steering the terminal, whoever wrote the file.
func oneLine(text string) string { return printable.Escape(strings.Join(strings.Fields(text), " ")) }

func (p *pastWork) showList(out io.Writer) {
	if len(p.Sessions)+len(p.Chats) == 0 {
		fmt.Fprintln(out, "No session or chat is kept yet. Each session leaves its history here for 7 days.")
		return
	}
	table := newTable(out)
	if len(p.Sessions) > 0 {
		fmt.Fprintln(table, "ID\tSTARTED\tVIA\tSESSION\tSTATE\tSTEPS\tGOAL OR ADDRESS")
	}
	for _, s := range p.Sessions {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n", oneLine(s.ID), s.Started.Local().Format(minuteLayout), oneLine(s.Via), oneLine(s.Name),
			oneLine(s.State), tally(s), oneLine(clip.Chars(cmp.Or(s.Goal, s.URL), maxListedChars)))
	}
	if p.More {
		fmt.Fprintln(table, "There are older ones; --limit 0 lists all.")
	}
	if len(p.Chats) > 0 {
		fmt.Fprintln(table, "\nCHAT\tCHANGED\tTASKS\tLAST TASK")
	}
	for _, c := range p.Chats {
		last := oneLine(clip.Chars(c.Last, maxListedChars))
		fmt.Fprintf(table, "%s\t%s\t%d\t%s\n", oneLine(c.ID), c.Updated.Local().Format(minuteLayout), c.Count, last)
	}
	_ = table.Flush()
}

func tally(s history.Session) string {
	if s.Failed == 0 {
		return fmt.Sprint(s.Count)
	}
	return fmt.Sprintf("%d (%d failed)", s.Count, s.Failed)
}

func showSession(out io.Writer, s history.Session) {
	line := func(indent int, text string) { fmt.Fprintf(out, "%*s%s\n", indent, "", oneLine(text)) }
	started := s.Started.Local().Format(time.DateTime)
	line(0, fmt.Sprintf("%s: session %s, by %s, started %s, %s", s.ID, s.Name, cmp.Or(s.Via, "an unknown way"), started, s.State))
	if s.Goal != "" {
		line(0, "goal: "+s.Goal)
	}
	if s.Dropped() > 0 {
		line(0, fmt.Sprintf("The first %s made room for later ones.", counted(s.Dropped(), "step")))
	}
	const indent = 25
	url := ""
	for _, step := range s.Steps {
		what := step.String()
		if step.MS > 0 {
			what += " (" + report.Duration(step.MS) + ")"
		}
		fmt.Fprintf(out, "%4d  %s  %-7s  %s\n", step.N, step.Time.Local().Format(time.TimeOnly), oneLine(step.Outcome), oneLine(what))
		if e := step.Error; e != nil {
			line(indent, strings.TrimSuffix(string(e.Code)+": "+e.Message, ": "))
		}
		for _, e := range step.Events {
			line(indent, e.String())
		}
		if step.URL != "" && step.URL != url {
			url = step.URL
			line(indent, "at "+url)
		}
	}
	if s.Reason != "" {
		line(0, s.Reason)
	}
}

func showChat(out io.Writer, c history.Chat) {
	fmt.Fprintf(out, "%s: %s, changed %s\n", oneLine(c.ID), counted(c.Count, "task"), c.Updated.Local().Format(time.DateTime))
	for i, t := range c.Tasks {
		fmt.Fprintf(out, "\n%d. %s\n", i+1, oneLine(t.Task))
		for _, m := range t.Messages {
			fmt.Fprintf(out, "   %s: %s\n", m.From, oneLine(m.Text))
		}
		fmt.Fprintf(out, "   %s\n", oneLine(t.Outcome))
	}
}
