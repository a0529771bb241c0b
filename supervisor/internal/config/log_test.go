package config

import "testing"

func TestAProjectSetsTheLogOnlyOnceTrusted(t *testing.T) {
	home, _ := enter(t)
	put(t, project, `{"log": "~/debug.log"}`)
	wantEqual(t, must(load(t, "")).Log, "")
	trust(t)
	wantEqual(t, must(load(t, "")).Log, home+"/debug.log")
}
