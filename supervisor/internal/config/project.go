package config

import (
	"io"
	"slices"

	"github.com/spf13/pflag"

	"github.com/tabrein/tabrein/internal/userfile"
)

// Project is the working folder, and the top of the project that it lies in. Neither has a symlink.
type Project struct{ WorkDir, Root string }

// FindProject reads no settings, so it works whatever state they are in.
func FindProject() (Project, error) {
	workDir, err := workingFolder()
	if err != nil {
		return Project{}, err
	}
	root, _ := findProject(workDir)
	return Project{userfile.NearestRealPath(workDir), root}, nil
}

// CommandLine is flags as Flags.Args writes them, with the folder that their relative paths start from.
type CommandLine struct {
	Dir  string   `json:"dir"`
	Args []string `json:"args"`
}

// LoadProject is Load as if run in root, so that every folder of a project has the same settings.
// The flags count as one command line, though typed in other folders; no two of typed may hold the same flag.
func LoadProject(root string, typed []CommandLine) (Settings, error) {
	named := Flags{Discover: true}
	flags := layer{name: FromFlag}
	for _, t := range typed {
		var f Flags
		set := pflag.NewFlagSet("", pflag.ContinueOnError)
		set.SetOutput(io.Discard)
		f.Register(set)
		if err := set.Parse(t.Args); err != nil {
			return Settings{}, invalid("%v.", err)
		}
		l, err := f.layer(t.Dir)
		if err != nil {
			return Settings{}, err
		}
		flags.entries = append(flags.entries, l.entries...)
		if f.ConfigFile != "" {
			if named.ConfigFile, err = absolute(f.ConfigFile, t.Dir); err != nil {
				return Settings{}, at("--config", err)
			}
		}
	}
	table := keys()
	slices.SortFunc(flags.entries, func(a, b entry) int { return indexOf(table, a.key.name) - indexOf(table, b.key.name) })
	layers, err := readLayers(named, root)
	if err != nil {
		return Settings{}, err
	}
	return settingsOf(mergeAll(root, append(layers, flags)))
}
