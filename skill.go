// Package tabrein holds the files at the top of the repository that the program carries. The Go API is in package supervisor.
package tabrein

import _ "embed"

// Skill is SKILL.md, which teaches an agent the shell commands.
//
//go:embed SKILL.md
var Skill string
