"""Chinese labels, which need no font installed. The wording follows them."""

import treekit as tk

outing = {
    "天气": {
        "晴": {"气温": {"<= 32": "去爬山", "> 32": "去游泳"}},
        "多云": "去爬山",
        "雨": {"有车": {"是": "去博物馆", "否": "在家看书"}},
    }
}

tk.draw(outing, title="周末做什么？", units={"气温": "°C"}).save("chinese.png")
