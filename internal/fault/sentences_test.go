package fault

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// readers are the packages in which one function may look into an error's text, and whose words it looks for.
var readers = map[string]string{
	"supervisor/internal/guard/gate":  "the browser's",
	"worker/internal/page":            "the browser's",
	"internal/userfile/jsonfile":      "hujson's",
	"supervisor/internal/structured":  "jsonschema's",
	"supervisor/internal/front/shell": "the names of tools and fields, in any sentence",
}

var (
	searches   = regexp.MustCompile(`^(Contains|Has(Pre|Suf)fix|Cut|Trim(Pre|Suf)fix|(Last)?Index|Replace|Split|FieldsFunc|Sscan|Match|Find)`)
	scriptRead = regexp.MustCompile(`\.(message|hint)\.(replace|includes|startsWith|endsWith|match|split)|test\(\w+\.(message|hint)\)`)
)

func isErrorText(e ast.Expr) bool {
	if call, ok := e.(*ast.CallExpr); ok && len(call.Args) == 0 {
		method, ok := call.Fun.(*ast.SelectorExpr)
		return ok && method.Sel.Name == "Error"
	}
	field, ok := e.(*ast.SelectorExpr)
	return ok && (field.Sel.Name == "Message" || field.Sel.Name == "Hint")
}

// isWords leaves out a full stop, which says nothing of what went wrong.
func isWords(e ast.Expr) bool {
	literal, ok := e.(*ast.BasicLit)
	return ok && strings.Trim(literal.Value, `". `) != ""
}

func readsErrorText(function ast.Node) bool {
	for node := range ast.Preorder(function) {
		found := false
		switch n := node.(type) {
		case *ast.CallExpr:
			called, ok := n.Fun.(*ast.SelectorExpr)
			if ok && searches.MatchString(called.Sel.Name) && slices.ContainsFunc(n.Args, isErrorText) {
				found = called.Sel.Name != "TrimSuffix" || isWords(n.Args[1])
			}
		case *ast.BinaryExpr:
			found = (n.Op == token.EQL || n.Op == token.NEQ) && isErrorText(n.X) && isWords(n.Y)
		case *ast.SwitchStmt:
			found = isErrorText(n.Tag)
		}
		if found {
			return true
		}
	}
	return false
}

func TestNoCodeReadsOurOwnSentences(t *testing.T) {
	root, used := os.DirFS("../.."), map[string]bool{}
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "e2e", "bench", "node_modules", "testdata"}, entry.Name()):
			return fs.SkipDir
		case strings.HasSuffix(name, "_test.go") || path.Ext(name) != ".go" && path.Ext(name) != ".js":
			return nil
		}
		source, err := fs.ReadFile(root, name)
		if err != nil || path.Ext(name) == ".js" {
			if found := scriptRead.Find(source); found != nil {
				t.Errorf("%s reads an error's text: %s", name, found)
			}
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for _, declaration := range file.Decls {
			if dir := path.Dir(name); readsErrorText(declaration) {
				if readers[dir] == "" || used[dir] {
					t.Errorf("%s reads an error's text; give the error a Reason or an Argument instead", name)
				}
				used[dir] = true
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestReadingASentenceIsNoticed(t *testing.T) {
	for code, want := range map[string]bool{
		`strings.Contains(e.Message, "no page")`:  true,
		`strings.TrimSuffix(e.Hint, " Nothing.")`: true,
		`pattern.MatchString(err.Error())`:        true,
		`e.Hint == "Nothing was done."`:           true,
		`strings.TrimSuffix(e.Message, ".")`:      false,
		`e.Hint == ""`:                            false,
	} {
		if parsed, err := parser.ParseExpr(code); err != nil || readsErrorText(parsed) != want {
			t.Errorf("%s: want %v (%v)", code, want, err)
		}
	}
}
