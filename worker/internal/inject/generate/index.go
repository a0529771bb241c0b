package main

import (
	"fmt"
	"io/fs"
	"os"
	"regexp"
)

var entryFunction = regexp.MustCompile(`@entry\s+\*/\nexport (?:async )?function (\w+)`)

// index returns index.js, which exports each function whose JSDoc ends in @entry. What those do not reach is left out of the bundle.
func index(dir string) (string, error) {
	code, tree := header, os.DirFS(dir)
	files, err := fs.Glob(tree, "*/*.js")
	for _, file := range files {
		source, err := fs.ReadFile(tree, file)
		if err != nil {
			return "", err
		}
		for _, function := range entryFunction.FindAllSubmatch(source, -1) {
			code += fmt.Sprintf("export { %s } from './%s';\n", function[1], file)
		}
	}
	return code, err
}
