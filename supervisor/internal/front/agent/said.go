package agent

import (
	"encoding/json"
	"strings"

	"github.com/tabrein/tabrein/supervisor/internal/provider"
)

// asideStart begins what the loop itself tells the model in the person's role.
const asideStart = "(Tabrein: "

// IsPersons reports whether a person wrote the entry.
func (e Entry) IsPersons() bool {
	return e.Role == provider.RoleUser && e.Mark == "" && !strings.HasPrefix(e.Text, asideStart)
}

// QuestionIn returns what a call asks the person, or "".
func QuestionIn(call provider.Call) string {
	var in askArgs
	if call.Name != askTool || json.Unmarshal([]byte(call.Arguments), &in) != nil {
		return ""
	}
	return in.Question
}
