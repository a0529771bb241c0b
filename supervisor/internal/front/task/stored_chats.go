package task

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/userfile"
	"github.com/tabrein/tabrein/supervisor/internal/front/agent"
	"github.com/tabrein/tabrein/supervisor/internal/history"
	"github.com/tabrein/tabrein/supervisor/internal/provider"
)

const (
	// chatIDDigits is how much of a client's digest names its chat.
	chatIDDigits = 6
	// maxLastTaskBytes bounds the task by which a list shows a chat.
	maxLastTaskBytes = 200
)

func chatsDir(stateDir string) string { return filepath.Join(stateDir, "chats") }

// StoredChats returns a state folder's chats that have a task, the latest first, and why any could not be read.
func StoredChats(stateDir string) (chats []history.Chat, problems []error) {
	entries, _ := os.ReadDir(chatsDir(stateDir))
	for _, entry := range entries {
		name, isChat := strings.CutSuffix(entry.Name(), ".json")
		info, err := entry.Info()
		if !isChat || err != nil || !info.Mode().IsRegular() {
			continue
		}
		path := filepath.Join(chatsDir(stateDir), entry.Name())
		stored, err := readTranscript(path)
		turns := stored.Tasks
		if err != nil {
			problems = append(problems, err)
		}
		if len(turns) == 0 {
			continue
		}
		client, server, _ := strings.Cut(name, "-")
		chat := history.Chat{Count: len(turns), Last: agent.Line(turns[len(turns)-1].Task, maxLastTaskBytes)}
		for _, t := range turns {
			chat.Tasks = append(chat.Tasks, taskOf(t))
		}
		chat.ID = "chat-" + client[:min(len(client), chatIDDigits)] + "-" + server
		chat.Updated, chat.InUse = info.ModTime().UTC(), userfile.IsClaimed(path)
		chats = append(chats, chat)
	}
	slices.SortStableFunc(chats, func(a, b history.Chat) int { return b.Updated.Compare(a.Updated) })
	return chats, problems
}

// taskOf keeps what was said. The arguments of calls hold typed values, and their replies pages.
func taskOf(t turn) history.Task {
	shown := history.Task{Task: t.Task, Outcome: strings.TrimSpace(t.Outcome)}
	say := func(from, text string) {
		if text != "" {
			shown.Messages = append(shown.Messages, history.Message{From: from, Text: text})
		}
	}
	notRun := map[string]bool{}
	for _, e := range t.History {
		notRun[e.CallID] = e.IsError && e.Mark == "" // The loop answered it, and no page did.
	}
	// The first entry is the task.
	for _, e := range t.History[min(1, len(t.History)):] {
		if say("person", e.PersonsWords()); e.Role == provider.RoleAssistant {
			say("model", e.Text)
		}
		for _, call := range e.Calls {
			if question := agent.QuestionIn(call); question != "" {
				say("model", question)
			} else if !notRun[call.ID] {
				say("tool", call.Name)
			}
		}
	}
	return shown
}
