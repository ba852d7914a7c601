"""Opens a page in Chromium, zooms it, and prints what it shows as JSON.

A second argument names a file for a screenshot.
"""

import json
import pathlib
import sys

from selenium import webdriver
from selenium.webdriver.common.by import By

COUNT_SPILL = """
const canvas = arguments[0];
const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
let count = 0;
// The colour of a nearly transparent pixel is rounded beyond recognition.
for (let i = 0; i < data.length; i += 4)
  count += data[i] > 180 && data[i + 1] < 100 && data[i + 3] > 200;
return count / canvas.width;
"""
AFTER_DRAWING = "requestAnimationFrame(() => setTimeout(() => arguments[0](performance.now())))"

options = webdriver.ChromeOptions()
for argument in ("--headless", "--no-sandbox", "--disable-dev-shm-usage", "--window-size=1180,900"):
    options.add_argument(argument)
options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
with webdriver.Chrome(options=options) as browser:
    browser.get(pathlib.Path(sys.argv[1]).resolve().as_uri())
    seen = {"opened_ms": browser.execute_async_script(AFTER_DRAWING)}
    if sys.argv[2:]:
        browser.save_screenshot(sys.argv[2])
    for canvas in browser.find_elements(By.TAG_NAME, "canvas")[:1]:
        seen["red_rows"] = browser.execute_script(COUNT_SPILL, canvas)
        span = float(canvas.get_attribute("data-span"))
        browser.find_element(By.XPATH, "//button[.='Zoom in']").click()
        seen["zoom"] = span / float(canvas.get_attribute("data-span"))
    seen["text"] = browser.find_element(By.TAG_NAME, "main").text
    for button in browser.find_elements(By.XPATH, "//button[.='Explain']")[:1]:
        button.click()
        seen["explained"] = browser.find_element(By.CLASS_NAME, "claim").text
    seen["images"] = len(browser.find_elements(By.TAG_NAME, "img"))
    seen["errors"] = browser.get_log("browser")
json.dump(seen, sys.stdout)
