package kafka

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strconv"

	"github.com/memrt/memrt/runtime/internal/vfs"
)

const originName = "origin.json"

// cache says what a directory mirrors.
type cache struct {
	origin
	Topic string `json:"topic"`
	// Whole means that the system tenant was once read to its end, so that its tokens are known.
	Whole bool `json:"whole"`
}

func (l *Log) readCache() (c cache, err error) {
	path := filepath.Join(l.options.Dir, originName)
	data, err := vfs.ReadFile(l.options.FS, path)
	switch topic := l.client.Address().Topic; {
	case errors.Is(err, fs.ErrNotExist):
		return c, nil
	case err != nil:
		return c, err
	case json.Unmarshal(data, &c) != nil || !c.valid():
		return c, fmt.Errorf("%s is damaged or from a later memrt: delete %s, which is only a cache", path, l.options.Dir)
	case c.Topic != topic:
		return c, fmt.Errorf("%s mirrors topic %s, not %s: give each topic a data directory of its own", l.options.Dir, c.Topic, topic)
	}
	return c, nil
}

func (l *Log) writeCache(whole bool) error {
	if err := vfs.MakeDir(l.options.FS, l.options.Dir); err != nil {
		return err
	}
	return vfs.Replace(l.options.FS, filepath.Join(l.options.Dir, originName), marshal(cache{l.origin, l.client.Address().Topic, whole}))
}

// mirrorName has the log's tag, so that no mirror is ever taken for another log's.
func (l *Log) mirrorName(number int) string { return l.origin.tag() + "-" + strconv.Itoa(number) }

// markWhole lets a later Open do without a broker. Its sync may take a while, and nothing else needs it.
func (l *Log) markWhole() {
	err := l.partitions[0].Load().mirror.Sync(context.Background())
	if err == nil {
		err = l.writeCache(true)
	}
	if err != nil {
		l.options.Logger.Warn("could not save the copy of the log, so the next start needs a broker", "error", err)
	}
}
