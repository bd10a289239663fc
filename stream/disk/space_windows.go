package disk

import "golang.org/x/sys/windows"

const errNoSpace, errNoQuota = windows.ERROR_DISK_FULL, windows.ERROR_DISK_QUOTA_EXCEEDED

func space(dir string) (free, size int64, err error) {
	name, err := windows.UTF16PtrFromString(dir + `\`) // a share's name must end so
	if err != nil {
		return 0, 0, err
	}
	var available, total uint64
	err = windows.GetDiskFreeSpaceEx(name, &available, &total, nil)
	return int64(available), int64(total), err
}
