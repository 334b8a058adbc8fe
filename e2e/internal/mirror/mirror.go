// Package mirror repacks an installed toolkit into NVIDIA's redistributable archives, and serves them on loopback.
package mirror

import (
	"crypto/md5"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

// Path is where NVIDIA's site has its manifests, and so where the mirror has them.
const Path = "/compute/cuda/redist/"

// A Mirror serves manifests and archives until its test ends.
type Mirror struct {
	// Host is the address and port.
	Host string

	dir      string
	mutex    sync.Mutex
	requests []string
}

// An Archive is a platform's entry in a manifest.
type Archive struct {
	RelativePath string `json:"relative_path"`
	SHA256       string `json:"sha256"`
	MD5          string `json:"md5"`
	Size         string `json:"size"`
}

// A Release has the archives of a manifest, by component and then by platform.
type Release map[string]map[string]Archive

// Start serves an empty mirror.
func Start(t *testing.T) *Mirror {
	t.Helper()
	m := &Mirror{dir: t.TempDir()}
	files := http.StripPrefix(Path, http.FileServer(http.Dir(m.dir)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.mutex.Lock()
		m.requests = append(m.requests, strings.TrimPrefix(r.URL.Path, Path))
		m.mutex.Unlock()
		files.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	m.Host = server.Listener.Addr().String()
	return m
}

// URL gives the address of a file.
func (m *Mirror) URL(name string) string { return "http://" + m.Host + Path + name }

// Fetched gives what was asked for since the last call, sorted: "cuda_nvcc/linux-sbsa" for an archive, and the name of a manifest.
func (m *Mirror) Fetched() []string {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	var names []string
	for _, name := range m.requests {
		if strings.Contains(name, "-archive.") {
			name = path.Dir(name)
		}
		names = append(names, name)
	}
	m.requests = nil
	slices.Sort(names)
	return slices.Compact(names)
}

// Pack adds an archive to a release. The arguments say to tar what it holds.
func (m *Mirror) Pack(t *testing.T, release Release, component, platform, version string, tarArgs ...string) {
	t.Helper()
	name := fmt.Sprintf("%s-%s-%s-archive", component, platform, version)
	// NVIDIA compresses them all, which for the compilers would take a minute.
	file := path.Join(component, platform, name+".tar")
	if component == "cuda_cudart" {
		file += ".xz"
		tarArgs = append([]string{"--use-compress-program=xz -0"}, tarArgs...)
	}
	if err := os.MkdirAll(filepath.Join(m.dir, path.Dir(file)), 0o755); err != nil {
		t.Fatal(err)
	}
	harness.Exec(t, m.dir, "tar", append([]string{"--create", "--file=" + file, "--hard-dereference", "--transform=s,^," + name + "/,S"}, tarArgs...)...)
	content, err := os.ReadFile(filepath.Join(m.dir, file))
	if err != nil {
		t.Fatal(err)
	}
	if release[component] == nil {
		release[component] = map[string]Archive{}
	}
	release[component][platform] = Archive{
		RelativePath: file,
		SHA256:       fmt.Sprintf("%x", sha256.Sum256(content)),
		MD5:          fmt.Sprintf("%x", md5.Sum(content)),
		Size:         strconv.Itoa(len(content)),
	}
}

// PublishLibrary writes the manifest of a separate product, and gives its digest. Each platform of archives is "PLATFORM/VARIANT".
func (m *Mirror) PublishLibrary(t *testing.T, key, version string, archives map[string]Archive) string {
	t.Helper()
	platforms := map[string]map[string]Archive{}
	entry := map[string]any{"name": key, "version": version}
	for name, archive := range archives {
		platform, variant := path.Dir(name), path.Base(name)
		if platforms[platform] == nil {
			platforms[platform] = map[string]Archive{}
		}
		platforms[platform][variant], entry[platform] = archive, platforms[platform]
	}
	return m.write(t, version, map[string]any{"release_date": "2025-09-04", "release_label": version, key: entry})
}

// Publish writes a release's manifest, and gives its digest.
func (m *Mirror) Publish(t *testing.T, version string, release Release) string {
	t.Helper()
	manifest := map[string]any{"release_date": "2025-10-01", "release_label": version, "release_product": "cuda"}
	for component, archives := range release {
		entry := map[string]any{"name": component, "license": "CUDA Toolkit", "license_path": component + "/LICENSE.txt", "version": version}
		for platform, archive := range archives {
			entry[platform] = archive
		}
		manifest[component] = entry
	}
	return m.write(t, version, manifest)
}

func (m *Mirror) write(t *testing.T, version string, manifest map[string]any) (digest string) {
	t.Helper()
	text, err := json.Marshal(manifest)
	if err == nil {
		err = os.WriteFile(filepath.Join(m.dir, "redistrib_"+version+".json"), text, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf("%x", sha256.Sum256(text))
}
