// Lint reads remarks as JSON Lines from the file that it is given, and prints each fact that is not
// a Go expression without side effects, or that compares something with itself. Its last line
// counts the facts.
package main

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"regexp"
	"strings"
)

var pure = regexp.MustCompile(`^(len|cap|min|max|u?int(8|16|32)?)$`)

func isComparison(op token.Token) bool { return op.Precedence() == token.EQL.Precedence() }

// fault says what is wrong with a conjunction of comparisons.
func fault(fact ast.Expr) string {
	top, ok := fact.(*ast.BinaryExpr)
	switch {
	case ok && top.Op == token.LAND:
		return fault(top.X) + fault(top.Y)
	case !ok || !isComparison(top.Op):
		return "is no comparison"
	case types.ExprString(top.X) == types.ExprString(top.Y):
		return "compares something with itself"
	}
	found := ""
	ast.Inspect(top, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.CallExpr:
			if !pure.MatchString(types.ExprString(node.Fun)) {
				found = "makes a call"
			}
		case *ast.UnaryExpr:
			if node.Op == token.ARROW {
				found = "receives"
			}
		case *ast.BinaryExpr:
			if node != top && isComparison(node.Op) {
				found = "chains comparisons"
			}
		}
		return true
	})
	return found
}

func main() {
	file, err := os.Open(os.Args[1])
	if err != nil {
		panic(err)
	}
	count := 0
	for decoder := json.NewDecoder(file); ; {
		var remark struct {
			Function, Message string
			Facts             []string
		}
		if err := decoder.Decode(&remark); err == io.EOF {
			break
		} else if err != nil {
			panic(err)
		}
		if strings.Count(remark.Message, "`")%2 != 0 {
			fmt.Printf("%s: %s: has a stray backquote\n", remark.Function, remark.Message)
		}
		for _, fact := range remark.Facts {
			count++
			problem := "does not parse"
			if expr, err := parser.ParseExpr(fact); err == nil {
				problem = fault(expr)
			}
			if problem != "" {
				fmt.Printf("%s: %s: %s\n", remark.Function, fact, problem)
			}
		}
	}
	fmt.Println(count)
}
