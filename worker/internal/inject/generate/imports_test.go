package main

import (
	"encoding/json"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/evanw/esbuild/pkg/api"
)

// folders are in layers, the lowest first. A module imports only from its own folder and those before it.
var folders = []string{"dom", "control", "record", "ref", "locate", "snapshot", "action", "capture", "extract", "audit", "explain"}

// importGraph gives what each module of the bundle imports.
func importGraph(t *testing.T) map[string][]string {
	dir, _ := filepath.Abs("..")
	built := api.Build(api.BuildOptions{EntryPoints: []string{"index.js"}, AbsWorkingDir: dir, Bundle: true, Metafile: true})
	var meta struct {
		Inputs map[string]struct{ Imports []struct{ Path string } }
	}
	if err := json.Unmarshal([]byte(built.Metafile), &meta); err != nil || len(meta.Inputs["index.js"].Imports) == 0 {
		t.Fatalf("no import graph: %v %v", err, built.Errors)
	}
	graph := map[string][]string{}
	for module, input := range meta.Inputs {
		for _, imported := range input.Imports {
			graph[module] = append(graph[module], imported.Path)
		}
	}
	return graph
}

// circleIn returns a chain of imports that ends where it began, if there is one.
func circleIn(graph map[string][]string) []string {
	cleared := map[string]bool{}
	var follow func(chain, modules []string) []string
	follow = func(chain, modules []string) []string {
		for _, module := range modules {
			if start := slices.Index(chain, module); start >= 0 {
				return append(chain[start:], module)
			}
			if cleared[module] {
				continue
			}
			if circle := follow(append(chain, module), graph[module]); circle != nil {
				return circle
			}
			cleared[module] = true
		}
		return nil
	}
	return follow(nil, slices.Sorted(maps.Keys(graph)))
}

func TestNoImportCircle(t *testing.T) {
	graph := importGraph(t)
	if circle := circleIn(graph); circle != nil {
		t.Fatalf("these import each other: %s", strings.Join(circle, " -> "))
	}
	graph["dom/tree.js"] = []string{"index.js"}
	if circleIn(graph) == nil {
		t.Error("a circle that was added went unnoticed")
	}
}

func TestImportsPointDownTheFolders(t *testing.T) {
	for module, imports := range importGraph(t) {
		for _, imported := range imports {
			from, to := slices.Index(folders, path.Dir(module)), slices.Index(folders, path.Dir(imported))
			if module != "index.js" && (to < 0 || to > from) {
				t.Errorf("%s imports %s, which is not in a layer below it", module, imported)
			}
		}
	}
}
