package config

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/userfile"
)

const (
	// maxRoots bounds how many of a client's roots are upload folders.
	maxRoots = 64
	// maxSearchedRoots bounds the search for projects. A client with more is refused, since any may hold a list of origins.
	maxSearchedRoots = 1024
)

// UploadDirsFor returns the upload folders of a client with these roots. They stand in for the
// working folder, under the same rule, and never for folders that the operator gave.
func (s Settings) UploadDirsFor(roots []string) []string {
	if s.UploadDirsGiven || len(roots) == 0 {
		return s.UploadDirs
	}
	var dirs []string
	for _, root := range roots[:min(len(roots), maxRoots)] {
		if root = filepath.Clean(root); filepath.IsAbs(root) && !slices.Contains(dirs, root) {
			dirs = append(dirs, defaultUploadDirs(root)...)
		}
	}
	return dirs
}

// Server is how an MCP server was started: its settings, and the flags that they were loaded with.
type Server struct {
	Settings
	Flags Flags
}

// HasOwnFile reports whether the operator pointed at the settings: with --config, or by starting in a project with a file.
func (s Server) HasOwnFile() bool {
	root, found := findProject(s.WorkDir)
	return !s.Flags.Discover || s.Flags.ConfigFile != "" || found && !isHome(root)
}

// ProjectsUnder returns the projects that a client's roots lie in and that have a file which s has not read.
func (s Server) ProjectsUnder(roots []string) (projects []Project, err error) {
	if !s.Flags.Discover {
		return nil, nil
	}
	if len(roots) > maxSearchedRoots {
		return nil, fault.Errorf(fault.LimitExceeded, "The client has over %d roots.", maxSearchedRoots).WithHint("Close some of its folders.")
	}
	own, _ := findProject(s.WorkDir)
	for _, dir := range roots {
		root, found := findProject(filepath.Clean(dir))
		known := root == own || slices.ContainsFunc(projects, func(p Project) bool { return p.Root == root })
		if filepath.IsAbs(dir) && found && !known {
			if info, err := os.Stat(dir); err != nil || !info.IsDir() {
				dir = root
			}
			projects = append(projects, Project{filepath.Clean(dir), root})
		}
	}
	return projects, nil
}

// With returns the settings of a server that was started in one of the projects: the first trusted
// one, or else the first. The files of the others only narrow, so that no project's list or rules
// decide where another's credentials go. The server's own project comes first, unless that is the
// home folder. With narrowOnly, it is the only one that can do more.
func (s Server) With(projects []Project, narrowOnly bool) (Settings, error) {
	layers, err := readLayers(s.Flags, s.WorkDir)
	if err != nil {
		return Settings{}, err
	}
	named := slices.IndexFunc(layers, func(l layer) bool { return !l.discovered() })
	own, below := Project{WorkDir: s.WorkDir}, named
	if layers[named-1].name == FromProject {
		own.Root, _ = findProject(s.WorkDir)
		below--
	}
	// A file given by --config has its own layer.
	isNamed := func(p Project) bool { return userfile.Same(projectFile(p.Root), layers[named].file) }
	projects = slices.DeleteFunc(slices.Clone(projects), isNamed)
	all := slices.Concat([]Project{own}, projects)
	if own.Root == "" || isHome(own.Root) {
		all = append(slices.Clone(projects), own)
	}
	first, why := all[0], "is not the client's first trusted project"
	if narrowOnly {
		first, why = own, "was named by a client of a server with upload_dirs"
	} else if i := slices.IndexFunc(all, Project.isTrusted); i >= 0 {
		first = all[i]
	}
	files, err := projectLayers(first, all, why)
	if err != nil {
		return Settings{}, err
	}
	return settingsOf(mergeAll(first.WorkDir, slices.Concat(layers[:below], files, layers[named:])))
}

func (p Project) isTrusted() bool {
	if p.Root == "" {
		return false
	}
	l, err := projectLayer(p.Root, "")
	return err == nil && !l.untrusted
}

// projectLayers reads first's file, and after it what the others narrow.
func projectLayers(first Project, all []Project, whyLimited string) (layers []layer, err error) {
	var chief layer
	if first.Root != "" {
		if chief, err = projectLayer(first.Root, ""); err != nil {
			return nil, err
		}
		layers = append(layers, chief)
	}
	for _, p := range all {
		if p == first || p.Root == "" {
			continue
		}
		l, err := projectLayer(p.Root, whyLimited)
		if err != nil {
			return nil, err
		}
		l.entries = slices.DeleteFunc(l.entries, func(e entry) bool {
			return !e.tightens() && (!e.key.harmless || chief.gives(e.key.name))
		})
		layers = append(layers, l)
	}
	return layers, nil
}

// tightens reports whether an entry can only take away.
func (e entry) tightens() bool {
	switch e.key.name {
	case "script":
		choice, _ := e.choice()
		return choice == "off"
	case "require_confinement":
		on, _ := e.boolean()
		return on
	}
	return e.key.name == "allowed_origins" || e.key.name == "writes"
}
