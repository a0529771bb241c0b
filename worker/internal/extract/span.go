package extract

import (
	"errors"
	"slices"
	"strconv"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	// maxFilledBytes bounds what spans and padding add to the tables of one extraction.
	maxFilledBytes = 4 * maxChars
	// nodeBytes is what a copied node counts for beside its text, and paddingBytes an empty cell.
	nodeBytes    = 16
	paddingBytes = 3
	// maxColumnSpan keeps a colspan that means "all of them" from making as many columns.
	maxColumnSpan = 50
)

var errTablesTooLarge = errors.New("its tables are too large once their spans are filled in")

// fillSpans repeats each cell in every place that it spans. The converter would put the copies in
// the wrong columns once a row has two spans, and would make them without limit.
func fillSpans(root *html.Node) error {
	f := filler{room: maxFilledBytes}
	// A frame's table may be inside a cell, and is filled before that is copied.
	for _, node := range slices.Backward(slices.Collect(root.Descendants())) {
		if node.DataAtom == atom.Table {
			f.table(node)
		}
	}
	if f.room < 0 {
		return errTablesTooLarge
	}
	return nil
}

// filler stops when its room is used up.
type filler struct{ room int }

// span is a cell, and how many more rows of its column it covers.
type span struct {
	cell *html.Node
	rows int
}

func (f *filler) table(table *html.Node) {
	rows, cells, widest := 0, 0, 0
	for group := range table.ChildNodes() {
		var above []span
		for _, row := range childrenThatAre(group, atom.Tr) {
			above = f.row(row, above)
			rows, cells, widest = rows+1, cells+len(above), max(widest, len(above))
		}
	}
	f.room -= paddingBytes * (rows*widest - cells)
}

// row fills in one row from the columns of the row above, and returns its own.
func (f *filler) row(row *html.Node, above []span) (columns []span) {
	own := childrenThatAre(row, atom.Td, atom.Th)
	for _, cell := range own {
		row.RemoveChild(cell)
	}
	put := func(cell *html.Node, rowsLeft int) {
		row.AppendChild(cell)
		columns = append(columns, span{cell, rowsLeft})
	}
	for len(above) > 0 && above[len(above)-1].rows == 0 {
		above = above[:len(above)-1]
	}
	for f.room >= 0 && (len(own) > 0 || len(columns) < len(above)) {
		switch x := len(columns); {
		case x < len(above) && above[x].rows > 0:
			put(f.clone(above[x].cell), above[x].rows-1)
		case len(own) == 0:
			put(f.clone(&html.Node{Type: html.ElementNode, DataAtom: atom.Td, Data: "td"}), 0)
		default:
			cell := own[0]
			across, down := min(spanOf(cell, "colspan"), maxColumnSpan), spanOf(cell, "rowspan")
			own, cell.Attr = own[1:], nil
			for put(cell, down-1); across > 1 && f.room >= 0; across-- {
				put(f.clone(cell), down-1)
			}
		}
	}
	return columns
}

func (f *filler) clone(node *html.Node) *html.Node {
	twin := &html.Node{Type: node.Type, DataAtom: node.DataAtom, Data: node.Data, Attr: slices.Clone(node.Attr)}
	f.room -= nodeBytes + len(node.Data)
	for _, attribute := range node.Attr {
		f.room -= len(attribute.Val)
	}
	for child := range node.ChildNodes() {
		twin.AppendChild(f.clone(child))
	}
	return twin
}

func childrenThatAre(parent *html.Node, tags ...atom.Atom) []*html.Node {
	children := slices.Collect(parent.ChildNodes())
	return slices.DeleteFunc(children, func(child *html.Node) bool { return !slices.Contains(tags, child.DataAtom) })
}

func spanOf(cell *html.Node, name string) int {
	for _, attribute := range cell.Attr {
		if n, err := strconv.Atoi(attribute.Val); attribute.Key == name && err == nil {
			return max(n, 1)
		}
	}
	return 1
}
