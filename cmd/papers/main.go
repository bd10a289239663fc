// Papers reruns the experiments of Erdogan and of Novey and Adalı on fixed seeds, and rewrites the tables and figures
// of docs/algorithms.md. Run it from the root of the repository, with "make papers".
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/unmix-sdr/unmix/cmd/internal/figure"
)

func main() {
	log.SetFlags(0)
	if err := reproduce("docs", 200); err != nil {
		log.Fatal("papers: ", err)
	}
}

// report is what the experiments give, by the names of the page's markers and of the figures' files.
type report struct {
	runs    int // of each random experiment
	tables  map[string]table
	figures map[string]figure.Grid
}

func reproduce(docs string, runs int) error {
	path := filepath.Join(docs, "algorithms.md")
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	r := report{runs, map[string]table{}, map[string]figure.Grid{}}
	for _, experiment := range []func() error{r.example30, r.reflections, r.ascents, r.nonlinearities, r.asymmetries, r.landscapes} {
		if err := experiment(); err != nil {
			return err
		}
	}
	page := string(content)
	for name, t := range r.tables {
		if page, err = t.insert(page, name); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	if err := os.MkdirAll(filepath.Join(docs, "figures"), 0o777); err != nil {
		return err
	}
	for name, grid := range r.figures {
		if err := grid.Save(filepath.Join(docs, "figures", name), true); err != nil {
			return err
		}
	}
	return os.WriteFile(path, []byte(page), 0o666)
}

// table is rows of cells, the headings first.
type table [][]string

// insert puts the table, as Markdown, between the page's two markers of that name.
func (t table) insert(page, name string) (string, error) {
	begin, end := "<!-- "+name+" -->", "<!-- /"+name+" -->"
	before, rest, _ := strings.Cut(page, begin)
	_, after, found := strings.Cut(rest, end)
	if !found {
		return "", fmt.Errorf("no place for a table; add the lines %s and %s", begin, end)
	}
	var text strings.Builder
	for i, row := range t {
		fmt.Fprintf(&text, "| %s |\n", strings.Join(row, " | "))
		if i == 0 {
			fmt.Fprintf(&text, "%s|\n", strings.Repeat("|---", len(row)))
		}
	}
	return before + begin + "\n\n" + text.String() + "\n" + end + after, nil
}

// cell formats numbers with true minus signs.
func cell(format string, values ...any) string {
	return strings.ReplaceAll(fmt.Sprintf(format, values...), "-", "−")
}
