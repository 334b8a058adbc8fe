package tools

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

var (
	codeBlock    = regexp.MustCompile("(?ms)^```.*?^```")
	relativeLink = regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.+)$`)
	notInAnchor  = regexp.MustCompile(`[^\w -]`)
)

func prose(t *testing.T, page string) string {
	t.Helper()
	return codeBlock.ReplaceAllString(harness.ReadFile(t, page), "")
}

// anchors names a page's headings as GitHub does.
func anchors(text string) (names []string) {
	for _, match := range heading.FindAllStringSubmatch(text, -1) {
		names = append(names, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return names
}

func TestLinksLeadSomewhere(t *testing.T) {
	root := harness.Checkout()
	for name := range strings.FieldsSeq(harness.Exec(t, root, "git", "ls-files", "*.md", ":!*/testdata/*")) {
		page := filepath.Join(root, name)
		for _, link := range relativeLink.FindAllStringSubmatch(prose(t, page), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			if _, err := os.Stat(target); err != nil || link[2] != "" && !slices.Contains(anchors(prose(t, target)), link[2]) {
				t.Errorf("%s: %s leads nowhere", name, link[0][1:])
			}
		}
	}
	// Messages and comments name pages too.
	for name := range strings.FieldsSeq(harness.Exec(t, root, "git", "grep", "-hoE", `docs/[a-z-]+\.md`, "--", ":!*/testdata/*")) {
		if _, err := os.Stat(filepath.Join(root, name)); err != nil {
			t.Errorf("the sources name %s, which is not there", name)
		}
	}
}
