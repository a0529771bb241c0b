package task

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/userfile"
	"github.com/tabrein/tabrein/supervisor/internal/front/agent"
	"github.com/tabrein/tabrein/supervisor/internal/guard/release"
	"github.com/tabrein/tabrein/supervisor/internal/provider"
)

const (
	chatVersion = 1
	// A transcript loses its oldest tasks beyond maxTranscriptBytes. One task alone may be larger.
	maxTranscriptBytes = 2 << 20
	maxFileBytes       = 64 << 20
	// maxPromptBytes is how much of the chat a task is told before it is compacted unasked.
	maxPromptBytes = 96 << 10
	// Compacted, the summary and the last maxRecalled tasks are told, each text in at most maxRecalledBytes.
	maxRecalled      = 20
	maxRecalledBytes = 600
	// maxServers bounds the servers of one client that run at once. Each has a chat of its own.
	maxServers = 64
)

// ChatStatus describes a chat.
type ChatStatus struct {
	Tasks int `json:"tasks"`
	// PromptBytes is how much of it the next task is told.
	PromptBytes int `json:"prompt_bytes"`
	// Path is the transcript's file, unless the client has no identity.
	Path string `json:"path,omitempty"`
	// Summary is the model's, of the tasks that were compacted.
	Summary string `json:"summary,omitempty"`
	// Note says why compacting made no new summary.
	Note string `json:"note,omitempty"`
}

// transcript is the stored form of a chat.
type transcript struct {
	Version int    `json:"version"`
	Tasks   []turn `json:"tasks"`
	Summary string `json:"summary,omitempty"`
}

// turn is one task in a chat.
type turn struct {
	Task    string        `json:"task"`
	Outcome string        `json:"outcome"`
	History agent.History `json:"history"`
	// Compacted leaves History out of the prompt.
	Compacted bool `json:"compacted,omitempty"`
	// Summarised says that the chat's summary covers it.
	Summarised bool `json:"summarised,omitempty"`
}

// chat is a client's transcript, read at its first use and held from then on.
type chat struct {
	dir    string
	filter release.Filter

	mu     sync.Mutex
	client string
	path   string
	lock   *userfile.Claim
	loaded bool
	turns  []turn
	// gone counts the turns that this process has dropped or cleared, so that a turn keeps its number.
	gone    int
	summary string
	// running says that the last turn has not ended.
	running bool
}

func (c *chat) setClient(identity string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.loaded && c.lock == nil {
		c.client = identity
	}
}

func (c *chat) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.lock != nil {
		c.lock.Release()
		c.lock, c.path = nil, ""
	}
}

// file is that of the client's nth server.
func (c *chat) file(n int) string {
	name := sha256.Sum256([]byte(c.client))
	return filepath.Join(c.dir, fmt.Sprintf("%x-%d.json", name[:16], n))
}

// lockFile takes the first of the client's files that no other server has.
func (c *chat) lockFile() error {
	if c.client == "" || c.lock != nil {
		return nil
	}
	for n := 1; ; n++ {
		path := c.file(n)
		lock, err := userfile.TakeClaim(path)
		if err == nil {
			c.lock, c.path = lock, path
			return nil
		}
		if !errors.Is(err, userfile.ErrLocked) || n == maxServers {
			return fault.Errorf(fault.ActionFailed, "The chat cannot be kept in %s: %v.", c.dir, err).WithHint("Give another --state-dir.")
		}
	}
}

func (c *chat) load() error {
	if c.loaded {
		return nil
	}
	if err := c.lockFile(); err != nil {
		return err
	}
	if c.path != "" {
		stored, err := readTranscript(c.path)
		if err != nil {
			return err
		}
		c.turns, c.summary = stored.Tasks, stored.Summary
	}
	c.loaded = true
	return nil
}

func readTranscript(path string) (stored transcript, _ error) {
	var data []byte
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return stored, nil
	} else if err == nil {
		defer file.Close()
		data, err = io.ReadAll(io.LimitReader(file, maxFileBytes))
	}
	if err != nil {
		return stored, fault.Errorf(fault.ActionFailed, "The chat cannot be read: %v.", err).
			WithHint("Remove the cause, or give another --state-dir.")
	}
	switch err := json.Unmarshal(data, &stored); {
	case stored.Version > chatVersion:
		return transcript{}, fault.Errorf(fault.InvalidArgument, "The chat %s has version %d, and this Tabrein reads up to %d.",
			path, stored.Version, chatVersion).
			WithHint("Update Tabrein, or drop the chat with the action new of task_chat.")
	case err != nil || stored.Version < 1:
		return transcript{}, fault.Errorf(fault.InvalidArgument, "The chat %s is damaged.", path).
			WithHint("Drop it with the action new of task_chat.")
	}
	return stored, nil
}

func (c *chat) save() error {
	for {
		data, err := json.Marshal(transcript{chatVersion, append([]turn{}, c.turns...), c.summary})
		if err == nil && len(data) > maxTranscriptBytes && len(c.turns) > 1 {
			c.turns, c.gone = slices.Delete(c.turns, 0, 1), c.gone+1
			continue
		}
		if err == nil && c.path != "" {
			err = userfile.WritePrivate(c.path, c.filter.Stored(append(data, '\n')).Bytes())
		}
		if err != nil {
			return fault.Errorf(fault.ActionFailed, "The chat was not saved: %v.", err).WithHint("Remove the cause, or give another --state-dir.")
		}
		return nil
	}
}

// ended are the turns that later tasks are told of.
func (c *chat) ended() []turn {
	if c.running {
		return c.turns[:len(c.turns)-1]
	}
	return c.turns
}

func (c *chat) prompt() (told agent.History, size int) {
	say := func(role, text string) {
		told = append(told, agent.Entry{Message: provider.Message{Role: role, Text: text}})
	}
	recall := func(turns []turn) {
		compacted := 0
		for compacted < len(turns) && turns[compacted].Compacted {
			compacted++
		}
		for _, t := range turns[max(0, compacted-maxRecalled):] {
			if t.Compacted {
				say(provider.RoleUser, agent.Line(c.filter.Page(t.Task), maxRecalledBytes))
			} else {
				told = append(told, t.History...)
			}
			// An answer may repeat a page, so it stays in the model's mouth and never gets the person's.
			say(provider.RoleAssistant, agent.Line(t.Outcome, maxRecalledBytes))
		}
	}
	recall(c.ended()[:c.summarised()])
	if c.summary != "" {
		say(provider.RoleUser, "(Tabrein: give your notes on the chat so far.)")
		say(provider.RoleAssistant, c.summary) // So may the summary.
	}
	recall(c.ended()[c.summarised():])
	for _, m := range told.Messages() {
		size += len(m.Text)
		for _, call := range m.Calls {
			size += len(call.Name) + len(call.Arguments)
		}
	}
	return told, size
}

func (c *chat) describe() ChatStatus {
	_, size := c.prompt()
	return ChatStatus{Tasks: len(c.turns), PromptBytes: size, Path: c.path, Summary: c.summary}
}

// open reads the chat, unless it has been.
func (c *chat) open() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.load()
}

// clear also works on a file that cannot be read.
func (c *chat) clear() (ChatStatus, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.lockFile(); err != nil {
		return ChatStatus{}, err
	}
	c.loaded, c.running, c.gone, c.turns, c.summary = true, false, c.gone+len(c.turns), nil, ""
	return c.describe(), c.save()
}

// begin adds a turn to a chat that is loaded, and returns what the task is told of those before.
func (c *chat) begin(task string) agent.History {
	c.mu.Lock()
	defer c.mu.Unlock()
	messages, size := c.prompt()
	for i := 0; size > maxPromptBytes && i < len(c.turns); i++ {
		c.turns[i].Compacted = true
		messages, size = c.prompt()
	}
	c.turns, c.running = append(c.turns, turn{Task: task}), true
	return messages
}

// follow stores the running task as it would stand if the server were killed now.
func (c *chat) follow(run *agent.State) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.store(run, "That task was interrupted.")
}

func (c *chat) end(run *agent.State, result agent.Result) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.running = false
	return c.store(run, outcomeOf(result))
}

func outcomeOf(result agent.Result) string {
	outcome := "That task is done. "
	if result.Error != nil {
		outcome = "That task failed: " + result.Error.Message + " "
	}
	return outcome + agent.AnswerText(result.Answer)
}

func (c *chat) store(run *agent.State, outcome string) error {
	if len(run.Pending) > 0 {
		outcome += " It is not known whether this took effect: " + run.Pending[len(run.Pending)-1] + "."
	}
	last := &c.turns[len(c.turns)-1]
	last.Outcome, last.History = outcome, run.Transcript().Archived()
	return c.save()
}
