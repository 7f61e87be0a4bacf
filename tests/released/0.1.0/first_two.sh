head -n 1 "$1" | cut -d , -f 1,2
