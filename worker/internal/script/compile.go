package script

import (
	"slices"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/parser"

	"github.com/tabrein/tabrein/internal/fault"
)

// codeName is what stack traces call the caller's code.
const codeName = "code"

// compile returns a program whose value is the async function with this body, and that does nothing else.
func compile(code string) (*goja.Program, error) {
	// The head shares the first line, so that the code keeps its line numbers.
	tree, err := goja.Parse(codeName, "(async function () {"+code+"\n})", parser.WithDisableSourceMaps)
	if err != nil {
		return nil, err
	}
	function, whole := soleExpression(tree.Body).(*ast.FunctionLiteral)
	if !whole {
		return nil, &fault.Error{Message: "SyntaxError: a } closes more than the code has opened.", Hint: bodyHint}
	}
	if onlyDefines(function.Body.List) {
		return nil, &fault.Error{Message: "The code defines a function and never calls it.", Hint: bodyHint}
	}
	return goja.CompileAST(tree, false)
}

const bodyHint = "Give the statements of an async function's body, in plain JavaScript."

func soleExpression(statements []ast.Statement) ast.Expression {
	if len(statements) == 1 {
		if only, ok := statements[0].(*ast.ExpressionStatement); ok {
			return only.Expression
		}
	}
	return nil
}

// onlyDefines finds a whole function given in place of its body, which would succeed at doing nothing.
func onlyDefines(statements []ast.Statement) bool {
	switch soleExpression(statements).(type) {
	case *ast.ArrowFunctionLiteral, *ast.FunctionLiteral:
		return true
	}
	return len(statements) > 0 && !slices.ContainsFunc(statements, func(s ast.Statement) bool {
		_, defines := s.(*ast.FunctionDeclaration)
		return !defines
	})
}

func lastLine(code string) int { return file.NewFile(codeName, code, 1).Position(len(code)).Line }
