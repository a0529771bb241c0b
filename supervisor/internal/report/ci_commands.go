package report

import "strings"

// withoutRunnerCommands breaks up the commands that GitHub Actions, Azure Pipelines and TeamCity find
// anywhere in a line of a job's log, by writing their second # as hash.
func withoutRunnerCommands(text, hash string) string {
	for _, rest := range []string{"[", "vso[", "teamcity["} {
		text = strings.ReplaceAll(text, "##"+rest, "#"+hash+rest)
	}
	return text
}
