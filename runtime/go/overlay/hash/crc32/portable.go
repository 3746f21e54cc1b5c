//phiscope:portable
package crc32
